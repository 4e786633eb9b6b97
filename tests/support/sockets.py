"""A page's websocket, to the production ASGI application in this process."""

import asyncio
from contextlib import contextmanager, nullcontext

from asgiref.testing import ApplicationCommunicator

from dashboard.site.asgi import application

from .served import PATIENCE


class Socket:
    """A test's websocket. The feed runs only while the test is waiting for a message."""

    def __init__(self, loop, scope):
        self._loop, self._line = loop, ApplicationCommunicator(application, scope)

    def send(self, kind, **fields):
        self._loop.run(self._line.send_input({"type": f"websocket.{kind}", **fields}))

    def hear(self):
        """The next message's text, or the close code. None if the handshake was refused."""
        message = self._loop.run(self._line.receive_output(PATIENCE))
        if message["type"] == "websocket.accept":
            return self.hear()
        return message.get("text") or message.get("code")

    def close(self):
        self.send("disconnect", code=1000)
        self._loop.run(self._line.wait(PATIENCE))


@contextmanager
def watching(client, path, origin="http://testserver", loop=None):
    """Open a page's websocket. Sockets given the same `asyncio.Runner` behave as in one process."""
    cookies = "; ".join(f"{name}={it.value}" for name, it in client.cookies.items())
    given = {"host": "testserver", "cookie": cookies, "origin": origin}
    headers = [(name.encode(), it.encode()) for name, it in given.items() if it]
    path, _, query = path.partition("?")
    scope = {"type": "websocket", "path": path, "query_string": query.encode(), "headers": headers}
    with nullcontext(loop) if loop else asyncio.Runner() as runner:
        socket = Socket(runner, scope)
        socket.send("connect")
        yield socket
        socket.close()
