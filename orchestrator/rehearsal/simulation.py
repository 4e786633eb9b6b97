"""The engine on a simulated clock, queue and thread pool. An hour's wait takes no time."""

import heapq
from collections.abc import Callable, Collection, Hashable, Iterator
from concurrent.futures import Future
from datetime import datetime, timedelta
from random import Random
from typing import Any

from orchestrator.engine.apply.runner import Runner
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.due_times import due_roots
from orchestrator.models import Control
from orchestrator.runtime.production import connector

CALL_LATENCY = timedelta(milliseconds=20)


class Simulation:
    def __init__(self, runtime: Runtime, start: datetime, random: Random) -> None:
        """Replace the runtime's clock, randomness, pool and queue with simulated ones."""
        self.runtime, self.time, self.random = runtime, start, random
        self.pool = _Pool(self)
        self.queue: list[tuple[datetime, str]] = []
        runtime.now, runtime.random, runtime.pool = lambda: self.time, random, self.pool
        runtime.connect = connector(runtime.now)
        runtime.wake = lambda root_id, at: heapq.heappush(self.queue, (at or self.time, root_id))
        runtime.notify = lambda root_id, project_id: None
        self.runner = Runner(runtime)

    def pending(self) -> Iterator[datetime]:
        """Yield the time of the runner's next turn, until no work is left."""
        while due := self.queue[0][0] if self.queue else self._next_sweep():
            yield due

    def take_turn(self, due: datetime) -> None:
        self.pass_time(due)
        self.runner.run(heapq.heappop(self.queue)[1] if self.queue else due_roots(self.time)[0])

    def pass_time(self, until: datetime) -> None:
        self.time = max(self.time, until)

    def _next_sweep(self) -> datetime | None:
        busy = Control.objects.values_list("due_at", "lease_until")
        return min((max(due, lease or due) for due, lease in busy if due), default=None)


class _Pool:
    """Runs one waiting call at a time, in an order drawn from the seed."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self.waiting: dict[Future[Any], Callable[[], Any]] = {}

    def submit(self, work: Callable[[], Any], lane: Hashable) -> Future[Any]:
        self.waiting[future := Future[Any]()] = work
        return future

    def abandon(self, future: Future[Any]) -> None:
        del self.waiting[future]

    def wait(self, futures: Collection[Future[Any]], seconds: float) -> None:
        future = self._simulation.random.choice(list(futures))
        self._simulation.time += CALL_LATENCY
        try:
            future.set_result(self.waiting.pop(future)())
        except Exception as error:
            future.set_exception(error)
