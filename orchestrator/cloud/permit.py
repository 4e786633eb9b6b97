"""Stops a call that may have lost its lease, or was given up on, from asking the cloud for more.

A fence guards the database but not the cloud, so each request first asks whether the lease
will outlast it. Connections are shared between stacks, so the question travels with the thread.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from .errors import TemporaryError

T = TypeVar("T")

_permit: ContextVar[Callable[[], bool] | None] = ContextVar("permit", default=None)


def run_with_permit(permit: Callable[[], bool], work: Callable[[], T]) -> T:
    token = _permit.set(permit)
    try:
        return work()
    finally:
        _permit.reset(token)


def has_permit() -> bool:
    return _permit.get() is not None


def check_permit() -> None:
    if (permit := _permit.get()) and not permit():
        raise TemporaryError("The worker had no time left for another request to the cloud.")
