"""Faults that a user can apply to a sandbox server, to try out drift detection."""

from collections.abc import Callable
from datetime import datetime
from itertools import pairwise

from ..models import Server
from . import tasks
from .flavors import FLAVORS

Fault = Callable[[Server, datetime], str]
"""Applies a fault, and returns a phrase such as "is being stopped"."""


def _stop(server: Server, now: datetime) -> str:
    tasks.begin(server, "powering-off", now)
    return "is being stopped"


def _start(server: Server, now: datetime) -> str:
    tasks.begin(server, "powering-on", now)
    return "is being started"


def _resize(server: Server, now: datetime) -> str:
    server.flavor = dict(pairwise(FLAVORS)).get(server.flavor, next(iter(FLAVORS)))
    server.updated_at = now
    server.save()
    return f"has been resized to {server.flavor}"


def _break(server: Server, now: datetime) -> str:
    server.status, server.fault = "ERROR", "Its host has failed."
    server.updated_at = now
    server.save()
    return "is now in ERROR"


def _delete(server: Server, now: datetime) -> str:
    tasks.begin(server, "deleting", now)
    return "is being deleted"


_BY_STATUS: dict[str, dict[str, Fault]] = {
    "ACTIVE": {"stop": _stop, "resize": _resize, "break": _break},
    "SHUTOFF": {"start": _start, "resize": _resize, "break": _break},
}


def server_faults(server: Server) -> dict[str, Fault]:
    """The faults that apply to the server in its current state, by verb."""
    return {} if server.task else _BY_STATUS.get(server.status, {}) | {"delete": _delete}
