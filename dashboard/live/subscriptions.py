"""One channel-layer subscription per group, shared by all the pages that this process serves.

A channel for each page would cost thread time per page for every notification.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from channels.layers import get_channel_layer


class Subscription:
    def __init__(self, layer: Any, group: str, channel: str) -> None:
        self._layer, self._group, self._channel = layer, group, channel
        self.listeners: set[asyncio.Event] = set()
        self.notifications = 0
        self._receiver = asyncio.create_task(self._receive())

    async def join(self) -> None:
        """Join the group. Call this regularly, since a channel layer may expire its groups."""
        await self._layer.group_add(self._group, self._channel)

    async def leave(self) -> None:
        self._receiver.cancel()
        await self._layer.group_discard(self._group, self._channel)

    async def _receive(self) -> None:
        while True:
            await self._layer.receive(self._channel)
            self.notifications += 1
            for listener in self.listeners:
                listener.set()


_subscriptions: dict[tuple[asyncio.AbstractEventLoop, str], Subscription] = {}


@asynccontextmanager
async def listening(group: str, notified: asyncio.Event) -> AsyncIterator[Subscription]:
    layer, key = get_channel_layer(), (asyncio.get_running_loop(), group)
    channel = await layer.new_channel() if key not in _subscriptions else ""
    if key not in _subscriptions:  # another page may have subscribed during the await
        _subscriptions[key] = Subscription(layer, group, channel)
    (subscription := _subscriptions[key]).listeners.add(notified)
    try:
        yield subscription
    finally:
        subscription.listeners.remove(notified)
        if not subscription.listeners:
            await _subscriptions.pop(key).leave()
