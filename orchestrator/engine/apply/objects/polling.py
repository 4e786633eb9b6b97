"""Polls cloud objects, with one listing for all of a type that are waiting at the same time.

A read may be slightly out of date.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from orchestrator.cloud.client import LAG
from orchestrator.cloud.errors import CloudError, TemporaryError
from orchestrator.engine.apply.operations.caller import Abandoned
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.coroutines.loop import Poll, Promise
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.base import Phase, Seen, Target
from orchestrator.resources.contract.protocols import ObservesInBatch
from orchestrator.resources.drift import listed_as


@dataclass
class _Round:
    askers: int = 0
    listing: Promise[Mapping[str, Seen | None]] = field(init=False)


class Poller:
    def __init__(self, op: Operation) -> None:
        self._op = op
        self._open_rounds: dict[tuple[str, str], _Round] = {}
        """The listings that have not been sent yet, by region and type."""

    async def observe(self, row: ResourceRecord) -> Seen | None:
        if not row.is_in_cloud:
            return await self._op.caller.call(row, row.type.observe)

        async def attempt() -> Seen | None:
            listing: Mapping[str, Seen | None] = {}
            if isinstance(row.type, ObservesInBatch):
                with suppress(Abandoned):  # it may be meant for another row that shares the listing
                    listing = await self._join_round(row)
            # A listing may skip objects, so an absence from it proves nothing.
            return listing.get(row.physical_id) or await self._op.caller.call(row, row.type.observe)

        await self._op.caller.wait_until_quiet(row)
        # A refused read says nothing about the object, so retry it and do not fail the resource.
        seen = await self._op.caller.retry(row, attempt, through=CloudError)
        self._op.observe(row, seen)
        return seen

    async def observe_new(self, row: ResourceRecord) -> Seen | None:
        """Observe a new object, allowing `LAG` for it to appear before concluding that it is
        gone.
        """
        certain_from = self._op.now() + LAG
        while True:
            is_conclusive = self._op.now() >= certain_from or not row.is_in_cloud
            if (seen := await self.observe(row)) or is_conclusive:
                return seen
            await self._op.caller.pause(row, "Waiting for the cloud to show it")

    async def until_idle(self, row: ResourceRecord, seen: Seen | None) -> Seen | None:
        poll = None  # `seen` may be the answer to a write, which no listing has shown yet
        while seen and seen.phase is Phase.BUSY:
            if row.is_in_cloud:
                await self._op.caller.pause(row, seen.detail, poll=poll)
            else:
                await self._op.caller.wait(row, seen)
            poll = self._next_poll(row)
            seen = await self.observe(row)
        return seen

    def _next_poll(self, row: ResourceRecord) -> Poll | None:
        """Describe the poll after the read that begins now, if a listing shows the object."""
        for listable, key in listed_as(row.type, row.physical_id)[:1]:
            if listable.is_busy:
                region = self._op.graph.region(row)
                listing = self._op.workspace.connections.listing(region, listable)
                return Poll(listing, region, key, self._op.now())
        return None

    def _join_round(self, row: ResourceRecord) -> Promise[Mapping[str, Seen | None]]:
        """Share a listing that has not been sent yet, so that no row gets a stale answer."""
        kind = row.type
        assert isinstance(kind, ObservesInBatch)
        if (key := (self._op.graph.region(row), kind.name)) not in self._open_rounds:
            new = self._open_rounds[key] = _Round()
            target = self._op.caller.target(row)

            def close() -> None:
                del self._open_rounds[key]

            new.listing = self._op.caller.submit(
                row, lambda: kind.observe_all(target) if new.askers > 1 else {}, close
            )
        self._open_rounds[key].askers += 1
        return self._open_rounds[key].listing


class ActionStep:
    """Calls a type's action method for its next step, allowing for stale reads.

    After a stale read, the method may repeat its last step or conclude that the step had no effect.
    So within `LAG` of a step, a refusal by the cloud or by the type (an error with no status) is
    retried.
    """

    def __init__(
        self,
        op: Operation,
        row: ResourceRecord,
        act: Callable[[Target], Seen | None],
        *,
        has_begun: bool,
    ) -> None:
        self._op, self._row, self._act = op, row, act
        self._last_step = op.caller.in_flight_until(row.id) if has_begun else None

    async def __call__(self) -> Seen | None:
        may_be_stale = self._last_step and self._op.now() < self._last_step + LAG
        try:
            seen = await self._op.caller.change(self._row, self._act)
        except CloudError as error:
            if error.may_have_acted:
                self._last_step = self._op.now()
                if self._row.may_be_adding_objects:
                    self._op.journal.note_unconfirmed_create(self._row)
            elif may_be_stale and _is_verdict(error):
                raise TemporaryError(str(error)) from None
            raise
        self._last_step = self._op.now()
        return seen


def _is_verdict(error: CloudError) -> bool:
    return error.status in (None, 400, 409) and not isinstance(error, TemporaryError)
