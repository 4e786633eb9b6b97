"""Lets one action at a time change an object that refuses a second, such as a load balancer."""

from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from .loop import Loop, Promise


class Locks:
    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._queues: dict[str, deque[Promise[None]]] = defaultdict(deque)

    @asynccontextmanager
    async def at(self, key: str, on_wait: Callable[[], None]) -> AsyncIterator[None]:
        queue = self._queues[key]
        queue.append(mine := Promise[None]())
        if len(queue) > 1:
            on_wait()
            await mine
        try:
            yield
        finally:
            queue.popleft()
            if queue:
                self._loop.resolve(queue[0], None)
