"""Sends the requests that create, change or delete one object, and waits for their effect."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from orchestrator.cloud.errors import CloudError, Conflict, TemporaryError
from orchestrator.datatypes.status import Action, State
from orchestrator.engine.apply.operations.caller import Errors
from orchestrator.engine.apply.operations.failures import Failure
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.coroutines.loop import Promise
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.base import CloudType, Phase, Seen, Target
from orchestrator.resources.contract.protocols import (
    Association,
    AttachesToServer,
    DeletesLeftovers,
    Prepares,
    Suspendable,
)

from .polling import ActionStep, Poller

_IN_THE_WAY = (TemporaryError, Conflict)
"""Errors to retry in a delete: an object that is in use or locked may soon be free."""


class Driver:
    def __init__(self, op: Operation, inherited: Mapping[str, Promise[bool]]) -> None:
        """`inherited` has, by row id, the actions that another worker or command began."""
        self._op, self._journal, self._inherited = op, op.journal, inherited
        self.poller = Poller(op)

    async def create(self, row: ResourceRecord) -> Seen | None:
        def note_request(sent: bool) -> None:
            row.sent_at = self._op.now() if sent else None
            self._journal.save(row)

        if row.sent_at:
            await self.find_by_token(row)
        if row.physical_id:
            is_polled = row.is_in_cloud  # any other type must say how long to wait
            return (
                Seen(Phase.BUSY, detail=row.reason) if is_polled else await self.poller.observe(row)
            )
        await self._refuse_if_present(row)
        if isinstance(row.type, Prepares) and not row.attributes:
            self._op.note(row, Seen(attributes=row.type.prepare(self._op.caller.target(row))))
        try:
            seen = await self._op.caller.change(
                row, row.type.create, intent=lambda: note_request(True)
            )
        except CloudError as error:
            note_request(error.may_have_acted)
            raise
        row.set_physical_id(seen.id)
        self._op.note(row, seen)
        self._op.observe(row, seen)
        note_request(False)
        return seen

    async def _refuse_if_present(self, row: ResourceRecord) -> None:
        """Make sure that an object with no token is ours, should a search find it after a crash."""
        if not isinstance(row.type, CloudType) or row.type.carries_token:
            return
        if await self._op.caller.call(row, row.type.find):
            raise Failure("It exists already, and this resource did not create it.")

    async def find_by_token(self, row: ResourceRecord) -> None:
        """Find the object, if any, that an unconfirmed create made."""
        assert isinstance(row.type, CloudType)
        assert row.sent_at is not None
        self._journal.note_unconfirmed_create(row)
        certain_from = row.sent_at + self._op.workspace.runtime.call_timeout
        while True:
            is_conclusive = self._op.now() >= certain_from
            if (found := await self._op.caller.call(row, row.type.find)) or is_conclusive:
                break
            await self._op.caller.pause(row, "Checking whether an unanswered request went through")
        row.set_physical_id(found[0] if found else "")
        row.sent_at = None
        self._journal.save(row)

    async def drive(
        self,
        row: ResourceRecord,
        act: Callable[[Target], Seen | None],
        through: Errors = TemporaryError,
    ) -> Seen | None:
        """Call `act`, wait until the object is idle, and repeat until nothing is left to do."""
        step = ActionStep(self._op, row, act, has_begun=row.id in self._inherited)
        while True:
            seen = await self._op.caller.retry(row, step, through)
            if seen is None or seen.phase is not Phase.BUSY:
                return seen
            self._op.note(row, seen)
            if await self.poller.until_idle(row, seen) is None:
                return None

    def accept(self, row: ResourceRecord, seen: Seen | None) -> None:
        if seen is None:
            self._op.observe(row, None)
            raise Failure("It no longer exists in the cloud.")
        if seen.phase is Phase.FAILED:
            raise Failure(seen.detail)
        self._op.note(row, seen)
        if row.is_in_cloud:
            self._op.graph.note_object(row.physical_id or seen.id, row)

    async def delete(self, row: ResourceRecord) -> None:
        if row.sent_at:
            await self._op.caller.retry(row, partial(self.find_by_token, row))
        elif row.physical_id and row.is_unseen:
            with (
                self._op.caller.calls_ending_soon(row),
                suppress(Failure),
            ):  # `observe` may be what hangs
                await self.poller.observe_new(row)
        if isinstance(row.type, Association) and self._op.graph.has_twin(row):
            return
        await self._resume_host(row)
        if row.physical_id and (seen := await self.drive(row, row.type.delete, _IN_THE_WAY)):
            raise Failure(seen.detail)
        if isinstance(row.type, DeletesLeftovers):
            await self._op.caller.retry(
                row, partial(self._op.caller.change, row, row.type.delete_leftovers), _IN_THE_WAY
            )

    async def resume_if_suspended(
        self, row: ResourceRecord, through: Errors = TemporaryError
    ) -> None:
        """Resume the object if it is suspended.

        A suspended server cannot detach ports or volumes.
        """
        seen = Seen() if row.suspended else None
        try:
            if row.suspended and isinstance(row.type, Suspendable):
                seen = await self.drive(row, row.type.resume, through)
        except (Failure, CloudError) as error:
            if row.state == State.COMPLETE:  # it may no longer be suspended
                cause = self._op.failures.explain(row, error)
                self._journal.set_status(row, Action.RESUME, State.FAILED, cause)
            raise
        if seen and seen.phase is Phase.READY and not row.is_busy:
            row.suspended = False
            self._journal.set_status(row, Action.RESUME, State.COMPLETE)

    async def _resume_host(self, row: ResourceRecord) -> None:
        if not isinstance(row.type, AttachesToServer):
            return
        if host := self._op.graph.in_cloud.get(row.type.attached_server(row.physical_id)):
            if host.action == Action.SUSPEND and host.id in self._inherited:
                await self._inherited[host.id]
            if host.exists and not (host.is_busy or host.external):
                await self.resume_if_suspended(host, _IN_THE_WAY)

    def clear_wait(self, row: ResourceRecord) -> None:
        if row.state == State.COMPLETE:
            self._journal.set_reason(row, "")
