"""Receivers of Hearth's notices, on loopback."""

import json
from contextlib import contextmanager
from email import message_from_bytes, policy
from types import SimpleNamespace

from aiosmtpd.controller import Controller

from .http_stub import answering
from .served import eventually, free_port

SECRET_PATH = "/Zq7path"


class Receiver:
    """Give `url()` to `hearth notify add`. Set `status` to make the receiver refuse notices."""

    def __init__(self):
        self.status, self.headers, self.address = 200, {}, ""
        self.on_request = lambda: None
        self.requests, self.accepted = [], []

    def url(self, scheme="json"):
        return f"{scheme}://{self.address}{SECRET_PATH}"

    @property
    def notices(self):
        """Those that it accepted. With json://, each has a `title`, a `message` and a `type`."""
        return [json.loads(it.body) for it in self.accepted]

    @property
    def titles(self):
        return [it.get("data", it)["title"].partition(" (project ")[0] for it in self.notices]

    def wait_for(self, words):
        """Return the first notice whose title has these words, once it has arrived."""

        def found():
            pairs = zip(self.titles, self.notices, strict=False)
            return next((notice for title, notice in pairs if words in title), None)

        return eventually(found)

    def respond(self, request):
        status = self.status
        self.requests.append(request)
        self.on_request()
        if status == 200:
            self.accepted.append(request)
        return status, {"path": request.path}, self.headers


@contextmanager
def receiving():
    receiver = Receiver()
    with answering(receiver.respond) as stub:
        receiver.address = stub.url.removeprefix("http://")
        yield receiver


@contextmanager
def receiving_mail():
    """Yields an SMTP server's Apprise `url`, and its `mails` with their `recipients`."""
    port, mails, recipients = free_port(), [], []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            mails.append(message_from_bytes(envelope.content, policy=policy.default))
            recipients.extend(envelope.rcpt_tos)
            return "250 OK"

    (server := Controller(Handler(), "127.0.0.1", port, server_hostname="localhost")).start()
    try:
        url = f"mailto://127.0.0.1:{port}?from=hearth@example.org&to=ops@example.org"
        yield SimpleNamespace(url=url, mails=mails, recipients=recipients)
    finally:
        server.stop()
