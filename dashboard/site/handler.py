"""Answers HTTP on threads that outlive their requests.

Django's own ASGI handler starts a thread for each request, and so a connection to SQLite, and
crosses between it and the loop several times. That took longer than most of our views.
"""

import asyncio
from contextlib import closing, suppress
from functools import partial
from typing import IO, Any

from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, get_script_prefix
from django.core.signals import request_started
from django.http import HttpResponse
from django.urls import set_script_prefix

from orchestrator.workpool import WorkPool

REQUESTS_AT_ONCE = 200
"""Not counting those that wait for a cloud or a plug-in."""
HEAD_START = 0.025
"""In seconds. Requests of a burst follow each other by twos, unless they take longer than this.
All at once, they would spend a fifth more on handing the interpreter's lock round."""


class PooledHandler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._threads = WorkPool("request", at_once=REQUESTS_AT_ONCE)
        self._head_starts = asyncio.Semaphore(2)

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        with suppress(RequestAborted):
            with await self.read_body(receive) as body:
                async with self._head_starts:
                    work = self._threads.submit(partial(self._answer, scope, body))
                    await asyncio.wait([answer := asyncio.wrap_future(work)], timeout=HEAD_START)
                response = await answer
            await self.send_response(response, send)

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
