"""Moves what only one object can have, such as an address, to its replacement and back."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from orchestrator.cloud.errors import CloudError, NotYet, TemporaryError
from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.stages import Trigger
from orchestrator.datatypes.status import Action, State
from orchestrator.engine.apply.operations.caller import Abandoned
from orchestrator.engine.apply.operations.failures import Failure
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.base import CloudType, Seen
from orchestrator.resources.contract.protocols import (
    HandsOver,
)

from .alterations import Alterations
from .driver import Driver


class HandOver:
    def __init__(self, op: Operation, driver: Driver, alterations: Alterations) -> None:
        self._op, self._journal = op, op.journal
        self._driver, self._alterations = driver, alterations

    async def give_to(self, to: ResourceRecord) -> None:
        """Release from the other rows of its name what `to` needs, such as an address."""
        if not isinstance(kind := to.type, CloudType):
            return
        for rival in self._op.graph.named(to.stack_id, to.name):
            if rival.sent_at and rival.has_failed:  # its unconfirmed create may hold the address
                await self._op.caller.retry(rival, partial(self._driver.find_by_token, rival))
            if (
                rival is not to
                and rival.physical_id
                and not rival.deleted_at
                and rival.type is kind
                and not rival.is_kept_in_cloud
            ):
                await self._driver.resume_if_suspended(rival)
                self._journal.advance(rival, Trigger.RELEASE)
                if isinstance(kind, HandsOver):
                    await self._release(rival, kind)
                self._driver.clear_wait(rival)
        if to.may_be_released:
            seen = (
                await self._driver.drive(to, kind.restore)
                if isinstance(kind, HandsOver)
                else Seen()
            )
            if seen and self._op.graph.uses_a_released_object(to):
                seen = replace(seen, attributes=None)
            self._driver.accept(to, seen)
            self._journal.advance(to, Trigger.RESTORE)
            self._driver.clear_wait(to)
            await self._alterations.note(sorted(self._alterations.made_by(to)))

    async def reinstate(self, old: ResourceRecord) -> str:
        """Restore what a row released and make it current. Returns the error message, or ""."""
        self._op.deadlines.allow_restoring(old)
        try:
            await self.give_to(old)
        except Abandoned:
            raise
        except Exception as error:
            cause = self._op.failures.explain(old, error)
            reason = f"Could not be restored after its replacement failed: {cause}"
            self._journal.set_status(old, Action.UPDATE, State.FAILED, reason)
            return cause
        self._journal.promote(old)
        return ""

    async def undo(self, failed: ResourceRecord) -> str:
        """Reinstate the old object after its replacement failed.

        Returns text to add to the reason.
        """
        old = self._op.graph.current(failed.stack_id, failed.name)
        if old is failed or not old.may_be_released:
            return ""
        self._op.deadlines.allow_restoring(old)
        if failed.sent_at:  # its unconfirmed create may hold the address
            with suppress(Failure, CloudError):
                await self._op.caller.retry(failed, partial(self._driver.find_by_token, failed))
        cause = await self.reinstate(old)
        return cause and f" Restoring the old one failed too: {cause}"

    async def _release(self, row: ResourceRecord, kind: HandsOver) -> None:
        """Release the row. If it is unfinished and not ready to, delete it: it was never in use."""
        if row.was_never_finished:
            with suppress(TemporaryError):  # the retries are below
                try:
                    await self._op.caller.change(row, kind.release)
                except NotYet:
                    if allowed := self._op.guard.allow(row, Verb.DELETE):
                        self._journal.event(row, Action.DELETE, State.IN_PROGRESS, allowed)
                    await self._driver.delete(row)
                    return
        await self._driver.drive(row, kind.release)
