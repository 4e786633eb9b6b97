"""A worker's process: the production runner, on threads that a fault can hold up or kill."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import cache
from threading import Event

from django.conf import settings
from django.db import OperationalError
from greenlet import getcurrent

from orchestrator.autoscaling.scheduler import Evaluator
from orchestrator.cloud.budget import Budget
from orchestrator.cloud.listings import Listings
from orchestrator.engine.apply.runner import Runner
from orchestrator.engine.state.store import LEASE
from tests.support.world import WorkerDied

from .wire import FaultyWire


def current_worker():
    return getattr(getcurrent(), "worker", None)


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
        self.runner = Runner(self.runtime)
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
            self.wake_waiters(0.02)

        future = Future()
        self.start(call)
        return future

    def abandon(self, future):
        """Do nothing: the thread runs on, like a real one that is blocked outside Python code."""

    def wait(self, futures, seconds):
        """Sleep until a call ends, skipping idle polls, but wake in time to renew the lease."""
        if any(future.done() for future in futures):
            return
        self._waiting.append(thread := getcurrent())
        self.sleep(seconds and LEASE.total_seconds() * 0.48)
        with suppress(ValueError):
            self._waiting.remove(thread)

    def wake_waiters(self, seconds):
        while self._waiting:
            if thread := self._waiting.pop():
                self._clock.wake(thread, self._clock.after(seconds))
