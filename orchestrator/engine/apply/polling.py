"""Looks at objects in the cloud, with one listing for all of a type that wait together.

What a look shows may be a little out of date.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from orchestrator.cloud.errors import CloudError, TemporaryError
from orchestrator.engine.coroutines.loop import Promise
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.base import CloudType, Phase, Seen, Target

from .caller import Abandoned
from .operation import Operation

LAG = timedelta(seconds=5)
"""How far a cloud's reads may be behind its writes."""


@dataclass
class _Round:
    askers: int = 0
    listing: Promise[Mapping[str, Seen | None]] = field(init=False)


class Poller:
    def __init__(self, op: Operation) -> None:
        self._op = op
        self._open_rounds: dict[tuple[str, str], _Round] = {}
        """By region and type."""

    async def observe(self, row: ResourceRecord) -> Seen | None:
        if not row.is_in_cloud:
            return await self._op.caller.call(row, row.type.observe)

        async def attempt() -> Seen | None:
            listing: Mapping[str, Seen | None] = {}
            with suppress(Abandoned):  # that may be meant for another row of the round
                listing = await self._join_round(row)
            # Listings skip what they cannot reach, so an absence proves nothing.
            return listing.get(row.physical_id) or await self._op.caller.call(row, row.type.observe)

        # A look that is refused says nothing of the object, so it cannot be what fails it.
        return await self._op.caller.retry(row, attempt, through=CloudError)

    async def observe_new(self, row: ResourceRecord) -> Seen | None:
        """For an object that has yet to be seen: its absence may only mean that reads lag."""
        certain_from = self._op.now() + LAG
        while True:
            is_conclusive = self._op.now() >= certain_from or not row.is_in_cloud
            if (seen := await self.observe(row)) or is_conclusive:
                return seen
            await self._op.caller.pause(row, "Waiting for the cloud to show it")

    async def until_idle(self, row: ResourceRecord, seen: Seen | None) -> Seen | None:
        while seen and seen.phase is Phase.BUSY:
            if row.is_in_cloud:
                await self._op.caller.pause(row, seen.detail)
            else:
                await self._op.caller.wait(row, seen)
            seen = await self.observe(row)
        return seen

    def _join_round(self, row: ResourceRecord) -> Promise[Mapping[str, Seen | None]]:
        """A round stays open until its request goes out, so no one gets a stale answer."""
        kind = row.type
        assert isinstance(kind, CloudType)
        if (key := (self._op.graph.region(row), kind.name)) not in self._open_rounds:
            new = self._open_rounds[key] = _Round()
            target = self._op.caller.target(row)

            def close() -> None:
                del self._open_rounds[key]

            new.listing = self._op.caller.submit(
                row, lambda: kind.survey(target) if new.askers > 1 else {}, close
            )
        self._open_rounds[key].askers += 1
        return self._open_rounds[key].listing


class Nudge:
    """Has a type take the next step of an action.

    After a stale look it asks for the last step again, or concludes that it had no effect. So
    neither the cloud's refusal nor the type's own, which has no status, proves anything then.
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
        self._last_step = op.now() if has_begun else None

    async def __call__(self) -> Seen | None:
        may_be_stale = self._last_step and self._op.now() < self._last_step + LAG
        try:
            seen = await self._op.caller.call(self._row, self._act)
        except CloudError as error:
            if error.may_have_acted:
                self._last_step = self._op.now()
            elif may_be_stale and _is_verdict(error):
                raise TemporaryError(str(error)) from None
            raise
        self._last_step = self._op.now()
        return seen


def _is_verdict(error: CloudError) -> bool:
    return error.status in (None, 400, 409) and not isinstance(error, TemporaryError)
