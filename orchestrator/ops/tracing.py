"""The current thread's request context. The audit log records it, and log lines carry it."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from enum import StrEnum


class Via(StrEnum):
    """The channel through which a command or another change arrived."""

    PAGE = "page"
    API = "api"
    ADMIN = "admin"
    WEBHOOK = "webhook"
    GUEST = "guest"
    ALARM = "alarm"
    """A sandbox alarm that a person triggered."""
    CLI = "cli"
    """The `hearth` command, on the server."""
    SIGN_IN = "sign-in"
    """What Keystone or the OpenID Connect provider said about a user."""


@dataclass(frozen=True)
class Trace:
    request_id: str = ""
    stack_id: str = ""
    via: str = ""
    author: str = ""
    """Who is acting, for the audit log. It may be a lazy string."""
    credential: str = ""
    """The name of the application credential that the caller signed in with."""


_NONE = Trace()
_current = ContextVar("trace", default=_NONE)


def current() -> Trace:
    return _current.get()


@contextmanager
def tracing(**known: str) -> Iterator[None]:
    """Add to the trace, for the length of a block."""
    token = _current.set(replace(current(), **known))
    try:
        yield
    finally:
        _current.reset(token)


class Stamp(logging.Filter):
    """A log filter that adds the request and stack ids to every record, as `%(ids)s`."""

    def filter(self, record: logging.LogRecord) -> bool:
        ids = {"request": current().request_id, "stack": current().stack_id}
        record.ids = "".join(f" {name}={it}" for name, it in ids.items() if it)
        return True


def frames_of(error: BaseException) -> str:
    """A traceback for the log. It lacks the exception's message, which may quote a secret."""
    return "".join(traceback.format_tb(error.__traceback__))
