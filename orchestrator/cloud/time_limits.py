"""Calls code that may never return on another thread, so that the caller can stop waiting."""

import time
from collections.abc import Callable, Hashable
from contextvars import copy_context
from functools import partial
from threading import Event, Lock
from typing import TypeVar

from orchestrator.concurrency.work_pool import Job, WorkPool, waiting

from .permit import run_with_permit

T = TypeVar("T")

QUICK_SECONDS = 0.05
"""How long a caller waits before it gives up its slot in its own pool."""

_threads, _lock = WorkPool("limited"), Lock()
_hung: dict[Hashable, dict[Job, float]] = {}
"""Calls that timed out but still run, each with the time at which it timed out."""


class TimeLimitExceeded(Exception):
    pass


def call_with_limit(work: Callable[[], T], *, key: Hashable, seconds: float, in_all: float) -> T:
    """Run `work` on another thread, and raise `TimeLimitExceeded` if it takes too long.

    It may run for `seconds` between two cloud requests, and for `in_all` in total. After a timeout,
    calls with the same key fail at once, for as long again as the hung call had run. So a plan
    waits once and not for each resource, and few hung threads pile up.
    """
    if _is_hanging(key):
        raise TimeLimitExceeded
    given_up, began = Event(), time.monotonic()
    permitted = partial(run_with_permit, lambda: not given_up.is_set(), work)
    job = _threads.submit(partial(copy_context().run, permitted))
    _threads.wait([job], QUICK_SECONDS)
    while not job.done():
        now = time.monotonic()
        left = min(began + in_all, min(job.active_since, now) + seconds) - now
        if left <= 0:
            given_up.set()
            _give_up(job, key, interrupt=now < began + in_all)
            raise TimeLimitExceeded
        with waiting():
            _threads.wait([job], left)
    result: T = job.result()
    return result


def _is_hanging(key: Hashable) -> bool:
    with _lock:
        if not (jobs := _hung.get(key)):
            return False
        last_given_up = max(jobs.values())
        return time.monotonic() - last_given_up < last_given_up - min(it.started_at for it in jobs)


def _give_up(job: Job, key: Hashable, *, interrupt: bool) -> None:
    def forget(_: object) -> None:
        with _lock:
            del _hung[key][job]
            if not _hung[key]:
                del _hung[key]

    with _lock:
        _hung.setdefault(key, {})[job] = time.monotonic()
    job.add_done_callback(forget)
    if interrupt:
        _threads.abandon(job)
