"""A thread pool in which work that waits or hangs holds up no other work.

`ThreadPoolExecutor` has one queue and a fixed set of threads, which it joins at exit. So a few
calls that never return would stop everything behind them, and the process could not end.
"""

import ctypes
import logging
import math
import time
from collections.abc import Callable, Collection, Hashable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Lock, Thread, get_ident, local
from typing import Any

logger = logging.getLogger(__name__)

IDLE_SECONDS = 300
"""An idle thread exits after this long."""

release_hooks: list[Callable[[], None]] = []
"""Callbacks that free the current thread's resources. They run after a job and before it waits."""

_this_thread = local()


class _Interrupted(BaseException):
    """Raised inside a job that was abandoned."""


class Job(Future[Any]):
    def __init__(self, pool: "WorkPool", work: Callable[[], Any], lane: Hashable) -> None:
        super().__init__()
        self.pool, self.work, self.lane = pool, work, lane
        self.started_at = self.active_since = math.inf
        """Times by `time.monotonic`. `active_since` is infinite while the job is in `waiting`."""
        self.thread_id: int | None = None


class WorkPool:
    """Jobs queue in lanes, such as one for each project, and the lanes take turns.

    `at_once` limits the jobs that run, not counting those in `waiting`. `per_lane` limits those
    of one lane, not counting those that have run for `overdue` seconds. `spare` more may run,
    but only of lanes that have none running, so that one busy lane does not make the others wait.
    """

    def __init__(
        self,
        name: str,
        *,
        at_once: float = math.inf,
        spare: int = 0,
        per_lane: float = math.inf,
        overdue: float = math.inf,
    ) -> None:
        self._name, self._at_once, self._per_lane, self._overdue = name, at_once, per_lane, overdue
        self._spare, self._lock = spare, Lock()
        self._queued: dict[Hashable, dict[Hashable, Job]] = {}
        self._running: dict[Hashable, set[Job]] = {}
        self._active: set[Job] = set()
        self._idle_threads: list[SimpleQueue[Job]] = []

    def submit(self, work: Callable[[], Any], lane: Hashable = None) -> Job:
        job = Job(self, work, lane)
        self._enqueue(job, key=job)
        return job

    def add(self, work: Callable[..., object], *arguments: Hashable, lane: Hashable = None) -> None:
        """Queue periodic work and log its errors.

        Does nothing if the same call is already queued.
        """
        self._enqueue(Job(self, partial(_logging, work, *arguments), lane), key=(work, arguments))

    def wait(self, futures: Collection[Future[Any]], seconds: float) -> None:
        wait(futures, seconds, FIRST_COMPLETED)

    def abandon(self, future: Future[Any]) -> None:
        """Free a job's slot and interrupt it.

        Its thread ends when it next runs Python code, if ever.
        """
        assert isinstance(future, Job)
        with self._lock:
            if not future.cancel() and future.thread_id is not None:
                interrupt(future.thread_id, _Interrupted)
                self._remove(future)
            self._start_jobs()

    def tick(self) -> None:
        """Start any jobs that now fit.

        Call this regularly if `overdue` is set, since time alone then frees slots.
        """
        with self._lock:
            self._start_jobs()

    @property
    def is_idle(self) -> bool:
        with self._lock:
            return not (self._queued or self._running)

    def is_stalled(self, seconds: float) -> bool:
        """Whether every slot has been held by the same job for `seconds`."""
        with self._lock:
            long_ago = time.monotonic() - seconds
            return sum(it.active_since < long_ago for it in self._active) >= self._at_once

    def _enqueue(self, job: Job, key: Hashable) -> None:
        with self._lock:
            self._queued.setdefault(job.lane, {}).setdefault(key, job)
            self._start_jobs()

    def _start_jobs(self) -> None:
        while len(self._active) < self._at_once + self._spare and (job := self._next_job()):
            if not job.set_running_or_notify_cancel():
                continue
            job.started_at = job.active_since = time.monotonic()
            self._running.setdefault(job.lane, set()).add(job)
            self._active.add(job)
            try:
                self._give_to_a_thread(job)
            except RuntimeError as error:  # the thread limit is reached, or the process is exiting
                self._remove(job)
                job.set_exception(error)
                return

    def _give_to_a_thread(self, job: Job) -> None:
        if self._idle_threads:
            self._idle_threads.pop().put(job)
        else:
            (inbox := SimpleQueue[Job]()).put(job)
            Thread(target=self._serve, args=(inbox,), name=self._name, daemon=True).start()

    def _next_job(self) -> Job | None:
        for lane in filter(self._has_room, self._queued):
            queue = self._queued.pop(lane)
            job = queue.pop(next(iter(queue)))
            if queue:
                self._queued[lane] = queue  # behind the other lanes
            return job
        return None

    def _has_room(self, lane: Hashable) -> bool:
        if (running := self._running.get(lane)) is None:
            return True
        if len(self._active) >= self._at_once:
            return False
        if len(running) < self._per_lane:
            return True
        long_ago = time.monotonic() - self._overdue
        return sum(it.started_at > long_ago for it in running) < self._per_lane

    def _remove(self, job: Job) -> None:
        job.thread_id = None
        self._active.discard(job)
        self._running[job.lane].remove(job)
        if not self._running[job.lane]:
            del self._running[job.lane]

    def _set_waiting(self, job: Job, is_waiting: bool) -> None:
        with self._lock:
            job.active_since = math.inf if is_waiting else time.monotonic()
            if is_waiting:
                self._active.discard(job)
                self._start_jobs()
            elif job.thread_id is not None:
                self._active.add(job)

    def _serve(self, inbox: SimpleQueue[Job]) -> None:
        with suppress(_Interrupted):
            while True:
                try:
                    if not self._run(inbox.get(timeout=IDLE_SECONDS), inbox):
                        return
                except Empty:
                    with self._lock:
                        if inbox.empty():
                            self._idle_threads.remove(inbox)
                            return

    def _run(self, job: Job, inbox: SimpleQueue[Job]) -> bool:
        """Run a job.

        Returns False if it was abandoned: the thread may still be interrupted, so it must not be
        reused.
        """
        job.thread_id, _this_thread.job = get_ident(), job
        try:
            try:
                finish = partial(job.set_result, job.work())
            finally:
                _release()
        except BaseException as error:
            finish = partial(job.set_exception, error)
        _this_thread.job = None
        with self._lock:
            if is_wanted := job.thread_id is not None:
                self._remove(job)
                self._idle_threads.append(inbox)
                self._start_jobs()
        finish()
        return is_wanted


@contextmanager
def waiting() -> Iterator[None]:
    """Wrap a wait for I/O, so that another job may use the current job's slot meanwhile."""
    job: Job | None = getattr(_this_thread, "job", None)
    if job is None or job.active_since == math.inf:
        yield
        return
    _release()
    job.pool._set_waiting(job, True)
    try:
        yield
    finally:
        job.pool._set_waiting(job, False)


def interrupt(thread_id: int, error: type[BaseException]) -> None:
    """Raise `error` in that thread, when it next runs Python code."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id), ctypes.py_object(error))


def _release() -> None:
    for hook in release_hooks:
        hook()


def _logging(work: Callable[..., object], *arguments: object) -> None:
    try:
        work(*arguments)
    except Exception:
        logger.exception("A task failed.")
