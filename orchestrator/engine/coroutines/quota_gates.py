"""Lets only as many creates go at once as a quota has room for.

Nova accepts parallel boots past its quota and then fails more of them than it had to.
"""

import math
from collections.abc import Callable, Mapping

from .loop import Loop, Promise

Amounts = Mapping[str, float]


class Gate:
    """Admits creates in one region and service while the quota has room for them."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._room: dict[str, float] | None = None
        self._reading: Promise[Amounts] | None = None
        self._building = 0
        self._idle = Promise[None]()

    async def enter(
        self,
        demand: Amounts,
        read_room: Callable[[], Promise[Amounts]],
        on_full: Callable[[], None],
        give_up: Callable[[], bool],
    ) -> bool:
        """Wait for room. If this returns true, call `leave` when the object has settled."""
        while not give_up():
            if self._room is None:
                await self._read(read_room)
            # With no room and nothing building, let one through, to record the cloud's refusal.
            elif self._fits(demand, self._room) or not self._building:
                for name in demand.keys() & self._room.keys():
                    self._room[name] -= demand[name]
                self._building += 1
                return True
            else:
                on_full()
                await self._idle
        self._start_afresh_if_idle()
        return False

    def leave(self) -> None:
        self._building -= 1
        self._start_afresh_if_idle()

    def _start_afresh_if_idle(self) -> None:
        # Read the quota again only when idle: until then the cloud's count may miss our creates.
        if not self._building:
            self._room, idle, self._idle = None, self._idle, Promise()
            self._loop.resolve(idle, None)

    async def _read(self, read_room: Callable[[], Promise[Amounts]]) -> None:
        reading = self._reading = self._reading or read_room()
        try:
            room = await reading
        finally:
            is_first_back = self._reading is reading
            if is_first_back:
                self._reading = None
        if is_first_back:
            self._room = dict(room)

    @staticmethod
    def _fits(demand: Amounts, room: Amounts) -> bool:
        return all(amount <= room.get(name, math.inf) for name, amount in demand.items())
