"""Two workers, a queue, a sweep and a cloud, on one simulated clock."""

from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from random import Random

from django.db import OperationalError, connection, transaction

from orchestrator.cloud import client
from orchestrator.cloud.client import LAG
from orchestrator.drift import passes, schedule
from orchestrator.engine.apply import parking
from orchestrator.models import Control, Project, UnconfirmedCreate
from orchestrator.models.locking import writing
from orchestrator.runtime.production import build_runtime
from tests.support.rows import select
from tests.support.sabotage import patch_everywhere
from tests.support.world import LONGEST_WAIT

from .checks import StrictPromises
from .clock import Clock
from .faults import Faults
from .patching import peek_before_reading_the_inbox
from .wire import Sandbox, Wire
from .workers import Worker, current_worker

START = datetime(2030, 1, 1, tzinfo=UTC)
NEVER = datetime.max.replace(tzinfo=UTC)
PROJECTS = ("0" * 32, "1" * 32)
SWEEP_SECONDS = 1


class ProjectView:
    """The world as one project has it, with its own objects and quota in the cloud."""

    def __init__(self, world, project):
        self._world, self.project = world, project
        self.cloud, self.wire = Sandbox(self), Wire(self)

    def __getattr__(self, name):
        return getattr(self._world, name)


class FaultyWorld:
    def __init__(self, monkeypatch, seed):
        self.clock, self.trace, self.commits = Clock(START), [], 0
        self._views = {}
        self.faults = Faults(Random(f"faults {seed}"), self.note)
        self.runtime = replace(
            build_runtime(),
            now=lambda: self.clock.now,
            random=Random(f"engine {seed}"),
            connect=lambda project_id, entry: self.within(project_id).wire,
            wake=self._send,
            notify=lambda root_id, project_id: None,
            public_url="http://testserver",
        )
        self.promises = StrictPromises(self)
        self._names = (f"worker {number}" for number in count(1))
        self._workers = [Worker(self, next(self._names)) for _ in range(2)]
        self._sweeps, self._first_due = set(), NEVER
        self._is_busy, self._checked, self._published = False, 0, []
        patch_everywhere(monkeypatch, writing, self._writing)
        peek_before_reading_the_inbox(monkeypatch)
        for module in (parking, passes):  # so that a few stacks share listings as many would
            monkeypatch.setattr(module, "FEWEST_STACKS", self.faults.random.choice([1, 2]))
        monkeypatch.setattr(client, "Lock", nullcontext)  # a real one would hold up every thread

    @property
    def time(self):
        return self.clock.now

    def within(self, project_id=PROJECTS[0]):
        if project_id not in self._views:
            self._views[project_id] = ProjectView(self, Project.objects.get(id=project_id))
        return self._views[project_id]

    @property
    def clouds(self):
        return [it.cloud for it in self._views.values()]

    def note(self, what):
        who = worker.name if (worker := current_worker()) else ""
        self.trace.append(f"{self.clock} {who:9} {what}")

    def wait(self, seconds):
        self.clock.run(self.clock.after(seconds))

    def await_end(self, seconds):
        self.clock.run(self.clock.after(seconds), lambda: not self._is_busy)

    def settle(self):
        self.await_end(LONGEST_WAIT.total_seconds())
        assert not self._is_busy, "an operation never ended"
        if self._checked < self.commits:
            self._checked = self.commits
            self.promises.at_rest()

    def wait_for_orphan_cleanup(self):
        self.clock.run(self.time + LONGEST_WAIT, lambda: self.clock.is_idle)

    def scan_for_drift(self):
        self.wait(LAG.total_seconds())
        worker = self._free_worker()
        worker.start(partial(schedule.sweep, worker.runtime, worker.scheduler.jobs.add))
        self.wait(1)

    def autoscale(self, seconds):
        """Let time pass, while every worker looks for groups to evaluate."""
        end, interval = self.clock.after(seconds), self.runtime.scale_interval
        while self.time < end:
            for worker in self._workers:
                worker.start(partial(worker.evaluator.sweep, lambda work, claim, lane: work(claim)))
            self.wait(min(interval, end - self.time).total_seconds())

    def replace(self, worker):
        if worker in self._workers:
            self._workers[self._workers.index(worker)] = Worker(self, next(self._names))

    # The database

    @contextmanager
    def _writing(self):
        """Every transaction of the product comes through here."""
        if connection.in_atomic_block:
            with transaction.atomic():
                yield
            return
        self._inject_write_faults("before")
        with transaction.atomic():
            yield
        self.commits += 1
        controls = select(Control, "root_id sequence")
        for control in controls:
            if control not in self._published:  # else at most its lease moved
                self.promises.after_commit(control.root_id)
        self._published = controls
        self._plan_sweeps()
        self._inject_write_faults("after")

    def _inject_write_faults(self, when):
        if (worker := current_worker()) is None:
            return
        if self.faults.occurs(f"crash {when} a write"):
            worker.crash()
        if self.faults.occurs(f"pause {when} a write"):
            worker.pause()
        if self.faults.occurs(f"database error {when} a write"):
            raise OperationalError
        if self.faults.occurs("worker told to stop", 0.5):
            worker.stop()

    # The queue

    def _send(self, root_id, at):
        at, faults = max(at or self.time, self.time), self.faults
        fault = faults.first_of(("lost message", "doubled message", "late message"))
        late = at + timedelta(seconds=faults.random.choice([0, 0.01, 0.5, 30]))
        times = {"lost message": [], "doubled message": [at, late], "late message": [late]}
        for each in times.get(fault, [at]):
            self.clock.spawn(partial(self._deliver, root_id), each)

    def _deliver(self, root_id):
        worker = self._free_worker()
        worker.start(partial(worker.scheduler.queue_new_command, root_id))

    def _free_worker(self):
        """Pick a worker: usually the same one, so that it reuses its cached graph."""
        self._workers.sort(key=lambda worker: worker.is_paused)
        if self.faults.random.random() < 0.15 and not self._workers[-1].is_paused:
            self._workers.reverse()
        return self._workers[0]

    # The periodic sweep, run only at the times when it may find something.

    def _plan_sweeps(self):
        controls = select(Control, "due_at lease_until")
        self._is_busy = any(map(any, controls))
        times = [max(due, lease or due) for due, lease in controls if due]
        times += (it.due_at for it in select(UnconfirmedCreate, "due_at"))
        self._first_due = min((it.replace(tzinfo=UTC) for it in times), default=NEVER)
        if self._first_due < NEVER:
            at = max(self._first_due, self.time) + timedelta(seconds=SWEEP_SECONDS)
            if not any(planned <= at for planned in self._sweeps):
                self._sweeps.add(at)
                self.clock.spawn(self._sweep, at)

    def _sweep(self):
        self._sweeps.remove(self.time)
        if self._first_due <= self.time:
            worker = self._free_worker()
            worker.start(worker.scheduler.sweep)
        self._plan_sweeps()
