"""Lets the requests in flight finish when a web process stops. Daphne would cancel them."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from daphne.server import Server
from daphne.ws_protocol import WebSocketProtocol
from twisted.internet import reactor
from twisted.internet.defer import Deferred

DRAIN_SECONDS = 20
POLL_SECONDS = 0.05
GOING_AWAY = 1001


class DrainingServer(Server):  # type: ignore[misc]
    def __init__(self, *arguments: Any, stopping: Callable[[], None], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._stopping, self._is_draining = stopping, False
        self._ports: list[Any] = []

    def listen_success(self, port: Any) -> None:
        super().listen_success(port)
        self._ports.append(port)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if self._is_draining and message["type"] == "http.response.start":
            message["headers"].append((b"Connection", b"close"))
            if protocol.channel:
                protocol.channel.persistent = False
        if not _is_closing(protocol):
            await super().handle_reply(protocol, message)

    def kill_all_applications(self) -> Deferred[None]:
        """Daphne calls this on SIGTERM or Ctrl-C, and keeps serving until the result is there."""
        return Deferred.fromFuture(asyncio.ensure_future(self._drain()))

    async def _drain(self) -> None:
        self._is_draining, give_up = True, time.monotonic() + DRAIN_SECONDS
        self._stopping()
        for port in self._ports:
            port.stopListening()
        while time.monotonic() < give_up:
            await asyncio.sleep(POLL_SECONDS)  # first, for a request that has only just connected
            busy = [it for it, state in self.connections.items() if "disconnected" not in state]
            if not (busy or reactor.getWriters()):  # type: ignore[misc]
                break
            for protocol in busy:
                if (
                    isinstance(protocol, WebSocketProtocol)
                    and protocol.state == protocol.STATE_OPEN
                ):
                    protocol.sendCloseFrame(code=GOING_AWAY)
        tasks = (state.get("application_instance") for state in self.connections.values())
        cancelled = [task for task in tasks if task and task.cancel()]
        await asyncio.gather(*cancelled, return_exceptions=True)


def _is_closing(protocol: Any) -> bool:
    return isinstance(protocol, WebSocketProtocol) and protocol.state == protocol.STATE_CLOSING
