"""A worker's process: the production scheduler, on threads that a fault can hold up or kill."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from threading import Event

from django.conf import settings
from django.db import OperationalError
from greenlet import getcurrent

from orchestrator.autoscaling.scheduler import Evaluator
from orchestrator.cloud.budget import Budget
from orchestrator.cloud.listings import Listings
from orchestrator.concurrency.work_pool import WorkPool
from orchestrator.engine.state.store import LEASE
from orchestrator.runtime.scheduler import Scheduler
from tests.support.world import WorkerDied

from .wire import FaultyWire


def current_worker():
    return getattr(getcurrent(), "worker", None)


class SimulatedPool(WorkPool):
    """The production pool's lanes and limits, on a worker's simulated threads."""

    def __init__(self, worker, **limits):
        super().__init__("simulated", **limits)
        self._worker = worker

    def _give_to_a_thread(self, job):
        self._worker.start(partial(self._run_and_go_on, job))

    def _run_and_go_on(self, job):
        job.work()
        self._remove(job)
        self._start_jobs()
        self._worker.keep_time()


class Worker:
    def __init__(self, world, name):
        self._world, self._clock, self.name = world, world.clock, name
        wire = cache(lambda project_id: FaultyWire(world.within(project_id), self))
        self.runtime = replace(
            world.runtime,
            pool=self,
            connect=lambda project_id, entry: wire(project_id),
            stopping=Event(),
            listings=Listings(),
            budget=Budget(settings.HEARTH_CLOUD_READS_PER_SECOND),
        )
        self.scheduler = Scheduler(self.runtime, self)
        self.scheduler.turns = SimulatedPool(self, at_once=1, spare=1)  # few, so that stacks queue
        self.scheduler.jobs = SimulatedPool(self, at_once=2)
        self._has_timer = False
        self.evaluator = Evaluator(self.runtime)
        self._is_dead, self._paused_until, self._waiting = False, self._clock.now, []

    @property
    def is_paused(self):
        return self._clock.now < self._paused_until

    def start(self, work):
        def run():
            with suppress(WorkerDied, OperationalError):  # Celery logs the second, and goes on
                self._hold()
                work()

        self._clock.spawn(run).worker = self

    def keep_time(self):
        """Run the scheduler's timers, but only while they have work, since each tick costs time."""
        if not self._has_timer and self._needs_timer:
            self._has_timer = True
            self.start(self._tick)

    @property
    def _needs_timer(self):
        return self.scheduler.runner.holds_leases or self._has_waiters

    @property
    def _has_waiters(self):
        return bool(self.scheduler.runner.parking._waiters) and not self.runtime.stopping.is_set()

    def _tick(self):
        while self._needs_timer:
            self.sleep(1)
            with suppress(OperationalError):
                self.scheduler.tend_turns()
                if self._has_waiters:
                    self.scheduler.runner.parking.refresh(self.scheduler.jobs.add)
        self._has_timer = False

    def sleep(self, seconds):
        self._clock.sleep_until(self._clock.after(seconds))
        self._hold()

    def _hold(self):
        while self.is_paused and not self._is_dead:
            self._clock.sleep_until(self._paused_until)
        if self._is_dead:
            raise WorkerDied

    # Faults

    def crash(self):
        self._is_dead = True
        self._world.replace(self)
        raise WorkerDied

    def stop(self):
        self.runtime.stopping.set()
        self._world.replace(self)

    def pause(self):
        """Freeze all the worker's threads, usually until another worker has taken over
        the stack.
        """
        leases = self._world.faults.random.choice([0.8, 1.1, 1.2, 2, 3.1, 4, 8])
        self._paused_until = self._clock.now + LEASE * leases
        self._hold()

    # As the engine's pool

    def submit(self, work, lane):
        def call():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
            self._wake_waiters()

        future = Future()
        self.start(call)
        return future

    def abandon(self, future):
        """Do nothing: the thread runs on, like a real one that is blocked outside Python code."""

    def tick(self):
        """Do nothing: calls have no limit here."""

    def wait(self, futures, seconds):
        if not any(future.done() for future in futures):
            self._waiting.append(thread := getcurrent())
            self.sleep(seconds)
            with suppress(ValueError):
                self._waiting.remove(thread)

    def _wake_waiters(self):
        while self._waiting:
            if thread := self._waiting.pop():
                self._clock.wake(thread, self._clock.after(0.02))
