"""Keeps request bodies out of memory, and refuses one that is too long while it arrives.

By default, Twisted accepts a body of any length and parses it if it is a form. Daphne then copies
all of it into a queue, before the application can refuse it. Neither has a hook for a limit, so
this module uses private attributes of Twisted's HTTP channel.
"""

from io import BytesIO
from typing import IO, Any

from daphne.http_protocol import WebRequest
from daphne.server import Server
from django.conf import settings

from .handler import BODY

LINGER_SECONDS = 30
"""How long the rest of a refused body is read and dropped. A client that is still sending when
the connection closes gets a reset in place of the answer."""


class BoundedServer(Server):  # type: ignore[misc]
    def listen_success(self, port: Any) -> None:
        """Installs our request class, once the factory exists and before the first connection."""
        super().listen_success(port)
        build = self.http_factory.buildProtocol

        def build_bounded(address: Any) -> Any:
            protocol = build(address)
            protocol.requestFactory = _Request
            return protocol

        self.http_factory.buildProtocol = build_bounded

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        if isinstance(protocol, _Request):
            scope[BODY] = protocol.__dict__.pop("body")
        return super().create_application(protocol, scope)


class _Request(WebRequest):  # type: ignore[misc]
    content: IO[bytes]
    _length, _is_refused = 0, False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)  # Twisted puts a long body in a temporary file
        self._enforce_limit(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        self._length += len(data)
        self._enforce_limit(self._length)
        if not self._is_refused:
            super().handleContentChunk(data)

    def requestReceived(self, *request_line: bytes) -> None:
        if not self._is_refused:
            self.body, self.content = self.content, BytesIO()
            super().requestReceived(*request_line)

    def _enforce_limit(self, length: int) -> None:
        """Once a body exceeds the limit, discards it and passes the request on without it.

        The middleware `refuse_large_requests` then answers 413, from the Content-Length header.
        """
        if self._is_refused or length <= settings.HEARTH_LIMITS.request_bytes:
            return
        channel = self.channel
        channel.persistent, channel.rawDataReceived = False, lambda data: None
        close = channel.loseConnection

        def linger() -> None:
            channel.loseConnection = close
            channel.transport.loseWriteConnection()
            channel.callLater(LINGER_SECONDS, channel.transport.abortConnection)

        channel.loseConnection = linger
        for name in (b"Transfer-Encoding", b"Expect", b"Upgrade"):
            self.requestHeaders.removeHeader(name)
        self.requestHeaders.setRawHeaders(b"Content-Length", [b"%d" % length])
        self.setHeader(b"Connection", b"close")
        self.content.close()
        self.content = BytesIO()
        self.requestReceived(channel._command, channel._path, channel._version)
        self._is_refused = True
