"""Answers HTTP on threads that outlive their requests.

Django's own ASGI handler starts a thread for each request, and so a connection to SQLite, and
crosses between it and the loop several times. That took longer than most of our views.
"""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, get_script_prefix
from django.core.signals import request_started
from django.http import HttpResponse
from django.urls import set_script_prefix

from orchestrator.concurrency.work_pool import WorkPool

REQUESTS_AT_ONCE = 200
"""Not counting those that wait for a cloud or a plug-in."""
HEAD_START = 0.025
"""In seconds. Requests of a burst follow each other by twos, unless they take longer than this.
All at once, they would spend a fifth more on handing the interpreter's lock round."""
BODY = "hearth.body"
"""The key in a scope under which our own server hands over the whole body, as a file."""
SHORT_BODY = 100_000


class PooledHandler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._threads = WorkPool("request", at_once=REQUESTS_AT_ONCE)
        self._head_starts = asyncio.Semaphore(2)
        self._bytes_free = settings.HEARTH_LIMITS.request_bytes * 3 // 2
        self._room = asyncio.Condition()

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        with suppress(RequestAborted):
            with scope.pop(BODY, None) or await self.read_body(receive) as body:
                async with self._room_for(body):
                    async with self._head_starts:
                        work = self._threads.submit(partial(self._answer, scope, body))
                        answer = asyncio.wrap_future(work)
                        await asyncio.wait([answer], timeout=HEAD_START)
                    response = await answer
            await self.send_response(response, send)

    @asynccontextmanager
    async def _room_for(self, body: IO[bytes]) -> AsyncIterator[None]:
        """A view reads a body into memory, so long ones wait on disk for their turn."""
        length = min(body.seek(0, os.SEEK_END), settings.HEARTH_LIMITS.request_bytes)
        body.seek(0)
        if length < SHORT_BODY:
            yield
            return
        async with self._room:
            await self._room.wait_for(lambda: self._bytes_free >= length)
            self._bytes_free -= length
        try:
            yield
        finally:
            self._bytes_free += length
            async with self._room:
                self._room.notify_all()

    def _answer(self, scope: dict[str, Any], body: IO[bytes]) -> HttpResponse:
        """In one piece, so that the request ends on the thread that holds its connections."""
        set_script_prefix(get_script_prefix(scope))
        request_started.send(sender=type(self), scope=scope)
        request, refusal = self.create_request(scope, body)
        response: Any = self.get_response(request) if request else refusal
        with closing(response):
            whole = HttpResponse(response.getvalue(), status=response.status_code)
        whole.headers, whole.cookies = response.headers, response.cookies
        return whole
