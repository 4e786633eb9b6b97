"""Serves Django's WSGI application under ASGI, on a pool of long-lived threads.

Django's own ASGI handler starts a thread for each request, which then opens a new connection to
SQLite. That takes longer than most of Hearth's views. Ready-made WSGI adapters use a fixed number
of threads, which requests that wait for a slow cloud would fill. A `WorkPool` does not count those.
"""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings

from orchestrator.concurrency.work_pool import WorkPool

REQUESTS_AT_ONCE = 200
"""Requests that wait for a cloud or a plug-in do not count towards this limit."""
STAGGER_SECONDS = 0.025
"""In a burst, two requests run at a time, and the next starts when one ends or has run this long.
Running them all at once costs a fifth more CPU, in contention for the GIL."""
BODY = "hearth.body"
"""The key in an ASGI scope under which `BoundedServer` passes the whole body, as a file."""
LARGE_BODY_BYTES = 100_000

Message = dict[str, Any]


class PooledHandler:
    """An ASGI application that answers HTTP requests by calling a WSGI application."""

    def __init__(self, wsgi_application: Any) -> None:
        self._application = wsgi_application
        self._threads = WorkPool("request", at_once=REQUESTS_AT_ONCE)
        self._stagger = asyncio.Semaphore(2)
        self._bytes_free = settings.HEARTH_LIMITS.request_bytes * 3 // 2
        self._memory_freed = asyncio.Condition()

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if (body := scope.pop(BODY, None) or await _receive_body(receive)) is None:
            return
        with body:
            length = body.seek(0, os.SEEK_END)
            body.seek(0)
            async with self._reserve_memory(length):
                async with self._stagger:
                    work = self._threads.submit(partial(self._respond, scope, body, length))
                    response = asyncio.wrap_future(work)
                    await asyncio.wait([response], timeout=STAGGER_SECONDS)
                messages = await response
        for message in messages:
            await send(message)

    @asynccontextmanager
    async def _reserve_memory(self, length: int) -> AsyncIterator[None]:
        """Views read bodies into memory, so a large body waits on disk until there is room."""
        if (length := min(length, settings.HEARTH_LIMITS.request_bytes)) < LARGE_BODY_BYTES:
            yield
            return
        async with self._memory_freed:
            await self._memory_freed.wait_for(lambda: self._bytes_free >= length)
            self._bytes_free -= length
        try:
            yield
        finally:
            self._bytes_free += length
            async with self._memory_freed:
                self._memory_freed.notify_all()

    def _respond(self, scope: dict[str, Any], body: IO[bytes], length: int) -> list[Message]:
        """Reads and closes the response on the thread that holds the request's connections."""
        start: Message = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]]) -> None:
            start["status"] = int(status[:3])
            start["headers"] = [(key.encode(), it.encode("latin-1").strip()) for key, it in headers]

        with closing(self._application(_environ(scope, body, length), start_response)) as chunks:
            return [start, {"type": "http.response.body", "body": b"".join(chunks)}]


async def _receive_body(receive: Any) -> IO[bytes] | None:
    """Reads the body under another ASGI server than ours. Returns None if the client has left."""
    body = SpooledTemporaryFile(LARGE_BODY_BYTES)  # noqa: SIM115 - the caller closes it
    while (message := await receive())["type"] == "http.request":
        body.write(message.get("body", b""))
        if not message.get("more_body"):
            return body
    body.close()
    return None


def _environ(scope: dict[str, Any], body: IO[bytes], length: int) -> dict[str, Any]:
    """Translates an ASGI scope to a WSGI environment, as the ASGI specification describes."""
    root, (host, port) = scope.get("root_path", ""), scope.get("server") or ("unknown", 0)
    environ: dict[str, Any] = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": root.encode().decode("latin-1"),
        "PATH_INFO": scope["path"].removeprefix(root).encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": scope.get("scheme", "http"),
        "wsgi.input": body,
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    if client := scope.get("client"):
        environ["REMOTE_ADDR"] = client[0]
    for name, value in scope["headers"]:
        if b"_" in name:  # X_Forwarded_For would get past a proxy, and be read as X-Forwarded-For
            continue
        key, text = name.upper().decode("latin-1").replace("-", "_"), value.decode("latin-1")
        if key not in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            key = f"HTTP_{key}"
        separator = "; " if key == "HTTP_COOKIE" else ","
        environ[key] = f"{environ[key]}{separator}{text}" if key in environ else text
    environ.setdefault("CONTENT_LENGTH", str(length))  # a chunked request has no such header
    return environ
