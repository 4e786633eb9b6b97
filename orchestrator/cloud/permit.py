"""Stops a worker that may have lost its lease from calling the cloud.

A fence guards the database but not the cloud, so each request first asks whether the lease
will outlast it. Connections are shared between stacks, so the question travels with the thread.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from .errors import TemporaryError

T = TypeVar("T")

_permit: ContextVar[Callable[[], bool]] = ContextVar("permit", default=lambda: True)


def run_with_permit(permit: Callable[[], bool], work: Callable[[], T]) -> T:
    token = _permit.set(permit)
    try:
        return work()
    finally:
        _permit.reset(token)


def check_permit() -> None:
    if not _permit.get()():
        raise TemporaryError("The worker's lease is too close to its end for a cloud call.")
