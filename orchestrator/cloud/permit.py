"""Stops a call from sending more cloud requests once its lease has ended or it was abandoned.

The fencing number protects the database but not the cloud, so each request first checks that the
lease is still held. Stacks share connections, so the check is kept in a context variable.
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
