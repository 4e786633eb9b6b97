"""Hears a group's rings once for all the pages that this process serves.

A channel for each page would cost each of them a thread's time for every ring.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from channels.layers import get_channel_layer


class Bell:
    def __init__(self, layer: Any, group: str, channel: str) -> None:
        self._layer, self._group, self._channel = layer, group, channel
        self.listeners: set[asyncio.Event] = set()
        self.rings = 0
        self._hearing = asyncio.create_task(self._hear())

    async def join(self) -> None:
        """Repeat this, since a layer may forget its groups."""
        await self._layer.group_add(self._group, self._channel)

    async def leave(self) -> None:
        self._hearing.cancel()
        await self._layer.group_discard(self._group, self._channel)

    async def _hear(self) -> None:
        while True:
            await self._layer.receive(self._channel)
            self.rings += 1
            for listener in self.listeners:
                listener.set()


_bells: dict[tuple[asyncio.AbstractEventLoop, str], Bell] = {}


@asynccontextmanager
async def listening(group: str, rung: asyncio.Event) -> AsyncIterator[Bell]:
    layer, key = get_channel_layer(), (asyncio.get_running_loop(), group)
    channel = await layer.new_channel() if key not in _bells else ""
    if key not in _bells:  # another page may have come meanwhile
        _bells[key] = Bell(layer, group, channel)
    (bell := _bells[key]).listeners.add(rung)
    try:
        yield bell
    finally:
        bell.listeners.remove(rung)
        if not bell.listeners:
            await _bells.pop(key).leave()
