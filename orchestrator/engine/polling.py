"""Looks at objects in the cloud, with one listing for all of a type that wait together."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from orchestrator.cloud.errors import CloudError
from orchestrator.resources.base import CloudType, Phase, Seen

from .loop import Promise
from .operation import Operation
from .records import ResourceRecord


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
            return await self._op.call(row, row.type.observe)

        async def attempt() -> Seen | None:
            listing = await self._join_round(row)
            # Listings skip what they cannot reach, so an absence proves nothing.
            return listing.get(row.physical_id) or await self._op.call(row, row.type.observe)

        # A look that is refused says nothing of the object, so it cannot be what fails it.
        return await self._op.patiently(row, attempt, through=CloudError)

    async def until_idle(self, row: ResourceRecord, seen: Seen | None) -> Seen | None:
        while seen and seen.phase is Phase.BUSY:
            if row.is_in_cloud:
                await self._op.pause(row, seen.detail)
            else:
                await self._op.wait(row, seen)
            seen = await self.observe(row)
        return seen

    def _join_round(self, row: ResourceRecord) -> Promise[Mapping[str, Seen | None]]:
        """A round stays open until its request goes out, so no one gets a stale answer."""
        kind = row.type
        assert isinstance(kind, CloudType)
        if (key := (self._op.graph.region(row), kind.name)) not in self._open_rounds:
            new = self._open_rounds[key] = _Round()
            target = self._op.target(row)

            def close() -> None:
                del self._open_rounds[key]

            new.listing = self._op.loop.call(
                lambda: kind.survey(target) if new.askers > 1 else {}, close
            )
        self._open_rounds[key].askers += 1
        return self._open_rounds[key].listing
