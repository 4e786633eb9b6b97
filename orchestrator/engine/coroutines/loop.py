"""Runs a stack's coroutines in a fixed order, on a clock and a pool that are passed in.

asyncio would tie them to real time and to one running thread. These can sit idle between
Celery tasks, be replayed from a seed, or be dropped at any await.
"""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Coroutine, Generator, Hashable, Iterable, Set
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from typing import Any, Generic, TypeVar

from orchestrator.cloud.listings import Listing
from orchestrator.engine.runtime import Runtime

from .calls import Deadline, RunningCall

T = TypeVar("T")
Routine = Coroutine["Promise[Any]", None, Any]

CALLS_AT_ONCE = 8
"""The limit for each root stack, so that a large one leaves threads for the others."""


class Promise(Generic[T]):
    """An awaitable result on a `Loop`, like asyncio's Future."""

    __slots__ = ("done", "error", "value", "waiters")
    value: T

    def __init__(self) -> None:
        self.done = False
        self.error: Exception | None = None
        self.waiters: list[Routine] = []

    def __await__(self) -> Generator["Promise[T]", None, T]:
        if not self.done:
            yield self
        if self.error:
            raise self.error
        return self.value


@dataclass
class Call:
    work: Callable[[], Any]
    at_launch: Callable[[], None]
    lane: Hashable
    deadline: Deadline
    changes: Set[str]
    promise: Promise[Any]


@dataclass(frozen=True)
class Poll:
    """What a sleep is for: reading a busy object again. It may wait while that is unchanged."""

    listing: Listing
    region: str
    key: str
    seen_at: datetime
    """When the read that last found it busy began."""


class Loop:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._routines: dict[Routine, Promise[Any]] = {}
        self._ready: deque[Routine] = deque()
        self._timers: list[tuple[datetime, int, Promise[None], tuple[str, ...]]] = []
        self._polls: dict[Promise[None], tuple[Poll, datetime]] = {}
        self._tickets = count()
        self._sleepers: dict[str, dict[Promise[None], None]] = defaultdict(dict)
        self._vacancies: deque[Promise[None]] = deque()
        self._after_commit: list[Promise[None]] = []
        self._queued: deque[Call] = deque()
        self._running: dict[Future[Any], tuple[RunningCall, Call]] = {}

    # For coroutines:

    def spawn(self, routine: Coroutine[Any, None, T]) -> Promise[T]:
        """Start a coroutine. An exception that it lets out is a bug, and is raised by `advance`."""
        self._routines[routine] = promise = Promise[T]()
        self._ready.append(routine)
        return promise

    def resolve(self, promise: Promise[T], value: T) -> None:
        promise.done, promise.value = True, value
        self._ready.extend(promise.waiters)
        promise.waiters.clear()

    def sleep_until(self, when: datetime, *topics: str) -> Promise[None]:
        """Sleep until `when`, or until `rouse` is called with one of the topics."""
        heapq.heappush(
            self._timers, (when, next(self._tickets), promise := Promise[None](), topics)
        )
        for topic in topics:
            self._sleepers[topic][promise] = None
        return promise

    def sleep_until_poll(self, poll: Poll, when: datetime, latest: datetime) -> Promise[None]:
        """Sleep until `when`, or up to `latest` if the poll would find nothing new."""
        self._polls[promise := self.sleep_until(when)] = poll, latest
        return promise

    def wake(self, topic: str) -> None:
        """Wake the coroutines that sleep on this topic."""
        for promise in self._sleepers.pop(topic, ()):
            self.resolve(promise, None)

    def call(
        self,
        work: Callable[[], T],
        at_launch: Callable[[], None],
        lane: Hashable,
        deadline: Deadline,
        changes: Set[str] = frozenset(),
    ) -> Promise[T]:
        """Run `work` on the pool.

        What `at_launch` records is committed before it starts, and so are the names in `changes`.
        """
        self._queued.append(call := Call(work, at_launch, lane, deadline, changes, Promise()))
        return call.promise

    def free_slot(self) -> Promise[None]:
        """Return a promise that resolves when there is room for another call."""
        self._vacancies.append(promise := Promise[None]())
        return promise

    def commit(self) -> Promise[None]:
        """Return a promise that resolves once all changes made so far are committed."""
        self._after_commit.append(promise := Promise[None]())
        return promise

    # For the runner:

    @property
    def has_calls_in_flight(self) -> bool:
        return bool(self._running)

    @property
    def futures(self) -> list[Future[Any]]:
        return list(self._running)

    def next_review(self, *, is_draining: bool) -> datetime:
        """When `collect` may have to give up on a call in flight."""
        return min(it.next_review(is_draining=is_draining) for it, _ in self._running.values())

    @property
    def has_work(self) -> bool:
        """Whether there is something to do without waiting."""
        has_room = len(self._running) < CALLS_AT_ONCE
        return bool(self._ready or (has_room and (self._queued or self._vacancies)))

    @property
    def next_timer(self) -> datetime | None:
        while self._timers and self._timers[0][2].done:
            self._end_first_timer()
        return self._timers[0][0] if self._timers else None

    @property
    def polls(self) -> list[Poll]:
        return [poll for poll, _ in self._polls.values()]

    @property
    def next_timer_without_polls(self) -> datetime:
        """When the first timer ends if each poll is put off for as long as it may be."""
        live = ((when, it) for when, _, it, _ in self._timers if not it.done)
        return min(self._polls[it][1] if it in self._polls else when for when, it in live)

    def advance(self, steps: int) -> None:
        now = self._runtime.now()
        while self._timers and self._timers[0][0] <= now:
            self._end_first_timer()
        for _ in range(steps):
            has_room = len(self._queued) + len(self._running) < CALLS_AT_ONCE
            if not self._ready and self._vacancies and has_room:
                self.resolve(self._vacancies.popleft(), None)
            if not self._ready:
                return
            self._step(self._ready.popleft())

    def prepare_calls(self) -> list[Call]:
        calls: list[Call] = []
        while self._queued and len(calls) + len(self._running) < CALLS_AT_ONCE:
            call = self._queued.popleft()
            try:
                call.at_launch()
            except Exception as error:
                call.promise.error = error
                self.resolve(call.promise, None)
            else:
                calls.append(call)
        return calls

    def changing(self, prepared: Iterable[Call]) -> set[str]:
        """Name all that the calls in flight, and those about to be launched, may change."""
        calls = (*prepared, *(call for _, call in self._running.values()))
        return {name for call in calls for name in call.changes}

    def launch(self, calls: Iterable[Call], has_lease: Callable[[], bool]) -> None:
        """Start the calls, and wake those waiting in `commit`. Call this after each commit."""
        while self._after_commit:
            self.resolve(self._after_commit.pop(0), None)
        for call in calls:
            running = RunningCall(call.work, call.deadline, has_lease, self._runtime)
            self._running[self._runtime.pool.submit(running.run, call.lane)] = running, call

    def collect(self, seconds: float, *, is_draining: bool) -> bool:
        """Wait up to `seconds` for calls to end, and return whether any has.

        Callers are resumed at once, so that their results are recorded even if nothing else runs.
        `is_draining` means that the coroutines are about to be dropped.
        """
        self._runtime.pool.wait(self._running, seconds)
        before = len(self._running)
        for future, (running, call) in list(self._running.items()):
            promise = call.promise
            if future.done():
                del self._running[future]
                try:
                    promise.value = future.result()
                except Exception as error:
                    promise.error = error
            elif running.is_given_up(is_draining=is_draining):
                del self._running[future]
                self._runtime.pool.abandon(future)
                if is_draining:  # the next operation recovers the row as after a crash
                    continue
                promise.error = running.deadline()[1]
            else:
                continue
            promise.done = True
            for routine in promise.waiters:
                self._step(routine)
        return len(self._running) < before

    def close(self) -> None:
        for running, _ in self._running.values():
            running.is_overdue = True
        for routine in list(self._routines):
            routine.close()

    def _end_first_timer(self) -> None:
        _, _, promise, topics = heapq.heappop(self._timers)
        self._polls.pop(promise, None)
        for topic in topics:
            self._sleepers[topic].pop(promise, None)
            if not self._sleepers[topic]:
                del self._sleepers[topic]
        self.resolve(promise, None)

    def _step(self, routine: Routine) -> None:
        try:
            routine.send(None).waiters.append(routine)
        except StopIteration as stop:
            self.resolve(self._routines.pop(routine), stop.value)


async def all_succeed(promises: Iterable[Promise[bool]]) -> bool:
    """Wait for every promise, even after a failure, and return whether all succeeded."""
    outcomes = [await promise for promise in promises]
    return all(outcomes)
