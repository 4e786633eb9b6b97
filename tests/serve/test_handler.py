"""What a view sees of a request, under an ASGI server that passes the body in messages."""

import asyncio
import json

from asgiref.testing import ApplicationCommunicator
from django.core.handlers.wsgi import WSGIRequest
from django.http import JsonResponse

from dashboard.processes.handler import PooledHandler


def echo(environ, start_response):
    request = WSGIRequest(environ)
    start_response("201 Created", [("Set-Cookie", " a=1"), ("Set-Cookie", " b=2")])
    seen = {"url": request.build_absolute_uri(), "body": request.body.decode()}
    seen |= {"cookies": request.COOKIES, "from": request.headers["X-Forwarded-For"]}
    return JsonResponse(seen)


def test_a_chunked_request_with_repeated_headers_reaches_the_view_whole():
    scope = {"type": "http", "http_version": "1.1", "method": "POST", "path": "/é/"}
    scope |= {"query_string": b"q=%C3%A9", "server": ("localhost", 8000)}
    scope["headers"] = [
        *((b"cookie", it) for it in (b"a=1", b"b=2")),
        *((b"x-forwarded-for", it) for it in (b"192.0.2.1", b"192.0.2.2")),
        (b"x_forwarded_for", b"forged"),
    ]

    async def ask():
        server = ApplicationCommunicator(PooledHandler(echo), scope)
        await server.send_input({"type": "http.request", "body": b"one ", "more_body": True})
        await server.send_input({"type": "http.request", "body": b"two"})
        return await server.receive_output(60), await server.receive_output(60)

    start, rest = asyncio.run(ask())

    assert start["status"] == 201
    assert start["headers"] == [(b"Set-Cookie", b"a=1"), (b"Set-Cookie", b"b=2")]
    assert json.loads(rest["body"]) == {
        "url": "http://localhost:8000/%C3%A9/?q=%C3%A9",
        "body": "one two",
        "cookies": {"a": "1", "b": "2"},
        "from": "192.0.2.1,192.0.2.2",
    }
