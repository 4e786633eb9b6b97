"""Interrupts runaway loops, which would slow every other thread because of the GIL."""

import time
from collections.abc import Callable
from threading import Lock, get_ident
from typing import TypeVar

from .work_pool import interrupt

T = TypeVar("T")

_lock = Lock()
_limits: dict[int, tuple[int, float]] = {}
"""For each thread id: its CPU clock, and the reading at which it is interrupted."""


class CpuLimitExceeded(BaseException):
    """Not an `Exception`, so that the runaway code's `except Exception` cannot catch it."""


def call_with_cpu_limit(work: Callable[[], T], seconds: float) -> T:
    """Run `work` with a limit on its CPU time.

    Another thread must keep calling `enforce_cpu_limits`. There is no limit on macOS, which lacks
    per-thread CPU clocks.
    """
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
