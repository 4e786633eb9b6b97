"""Interrupts code that loops for ever. Python runs one thread at a time, so it slows all others."""

import time
from collections.abc import Callable
from threading import Lock, get_ident
from typing import TypeVar

from .work_pool import interrupt

T = TypeVar("T")

_lock = Lock()
_limits: dict[int, tuple[int, float]] = {}
"""By thread: the clock of its processor time, and the reading at which it is interrupted."""


class CpuLimitExceeded(BaseException):
    """It is no `Exception`, which the loop might catch."""


def call_with_cpu_limit(work: Callable[[], T], seconds: float) -> T:
    """The limit holds while another thread calls `enforce_cpu_limits`. macOS has no such clock."""
    if (thread := get_ident()) in _limits or not hasattr(time, "pthread_getcpuclockid"):
        return work()
    clock = time.pthread_getcpuclockid(thread)
    try:
        with _lock:
            _limits[thread] = clock, time.clock_gettime(clock) + seconds
        return work()
    finally:
        with _lock:
            _limits.pop(thread, None)


def enforce_cpu_limits() -> None:
    with _lock:
        for thread, (clock, limit) in list(_limits.items()):
            if _has_reached(clock, limit):
                del _limits[thread]
                interrupt(thread, CpuLimitExceeded)


def _has_reached(clock: int, limit: float) -> bool:
    try:
        return time.clock_gettime(clock) >= limit
    except OSError:  # its thread was abandoned, and has ended
        return True
