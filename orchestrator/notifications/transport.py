"""Checks a target's URL and sends one message to it, by a signed webhook or through Apprise."""

import logging
from collections.abc import Mapping
from contextvars import ContextVar, copy_context
from functools import partial

from orchestrator.concurrency.work_pool import WorkPool

from . import webhooks
from .errors import BadUrl, NotDelivered
from .messages import Message

LONGEST_URL = 4000
LONGEST_SILENCE = 10
LONGEST_SEND = 20
"""In seconds. A socket's timeout starts again with each byte, so a send also has a deadline."""

_sends = WorkPool("send")
_is_sending = ContextVar("is_sending", default=False)

# urllib3 logs the whole URL when an answer has a malformed header.
logging.getLogger("urllib3.connection").addFilter(lambda _: not _is_sending.get())


def check(url: str) -> str:
    """Return the name of the URL's service, or raise `BadUrl`. It sends nothing."""
    if len(url) > LONGEST_URL or not url.isprintable():
        raise BadUrl(f"A URL is one line of up to {LONGEST_URL:,} characters.")
    if webhooks.is_webhook(url):
        webhooks.check(url)
        return webhooks.SERVICE
    from . import services  # noqa: PLC0415 - slow to load

    return services.check(url)


def send(endpoint: Mapping[str, str], message: Message) -> str:
    """Return why the message was not delivered, or "" if it was."""
    job = _sends.submit(partial(copy_context().run, _send, endpoint, message))
    _sends.wait([job], LONGEST_SEND)
    if not job.done():
        _sends.abandon(job)
        return f"It did not answer within {LONGEST_SEND} seconds."
    if isinstance(error := job.exception(), BadUrl | NotDelivered):
        return str(error)
    # The text of any other error may quote the URL.
    return f"Sending failed with {type(error).__name__}." if error else ""


def _send(endpoint: Mapping[str, str], message: Message) -> None:
    _is_sending.set(True)
    if webhooks.is_webhook(url := endpoint["url"]):
        webhooks.send(url, endpoint["secret"], message, LONGEST_SILENCE)
    else:
        from . import services  # noqa: PLC0415 - slow to load

        services.send(url, message, LONGEST_SILENCE)
