"""Gives each stack that has work a turn on one of a worker's threads."""

from contextlib import suppress
from functools import lru_cache

from orchestrator.concurrency.cpu_limits import enforce_cpu_limits
from orchestrator.concurrency.work_pool import WorkPool
from orchestrator.engine.apply.objects.orphans import delete_orphans
from orchestrator.engine.apply.runner import Runner
from orchestrator.engine.runtime import Runtime
from orchestrator.models import UnconfirmedCreate
from orchestrator.models.connections import releasing
from orchestrator.models.stacks import project_of
from orchestrator.ops.outages import DATABASE_OUTAGE
from orchestrator.ops.tracing import tracing

from .backlog import Backlog

STACKS_AT_ONCE = 8
SPARE_THREADS = 2
"""For projects that have no stack on a thread, while others occupy all the rest."""
PROJECT_IDS_KEPT = 10_000
JOBS_AT_ONCE = 4


class Scheduler:
    def __init__(self, runtime: Runtime, calls: WorkPool) -> None:
        """`calls` is the runtime's pool for cloud calls."""
        self.runtime, self._calls = runtime, calls
        self.runner = Runner(runtime, self.queue_turn)
        self.turns = WorkPool("stack", at_once=STACKS_AT_ONCE, spare=SPARE_THREADS)
        """A project's new commands have a lane apart from its backlog. So do its paused turns, or
        a backlog would leave thousands of them holding leases."""
        self.jobs = WorkPool("job", at_once=JOBS_AT_ONCE, per_lane=JOBS_AT_ONCE, overdue=5)
        """Runs drift scans, orphan searches and retention, so that they delay no command."""
        self._backlog = Backlog()
        self._read_project = lru_cache(maxsize=PROJECT_IDS_KEPT)(project_of.first)

    def queue_new_command(self, root_id: str) -> None:
        self.turns.add(self._take_turn, root_id, lane=(self._project_of(root_id), "new commands"))

    def queue_turn(self, root_id: str) -> None:
        self.turns.add(self._take_turn, root_id, lane=(self._project_of(root_id), "resumed"))

    def tend_turns(self) -> None:
        """Renew this worker's leases, and resume its paused turns that are due."""
        enforce_cpu_limits()
        self._calls.tick()
        self.runner.keep_leases()
        for root_id in self.runner.paused_and_due():
            self.queue_turn(root_id)

    def sweep(self) -> None:
        """Queue the stacks and orphan searches that are due.

        Every worker calls this on a timer, which makes up for lost wake-ups and dead workers.
        """
        self.jobs.tick()
        self.runner.parking.refresh(self.jobs.add)
        now = self.runtime.now()
        for root_id, project_id in self._backlog.next_roots(now):
            self.turns.add(self._take_turn, root_id, lane=project_id)
        due = UnconfirmedCreate.objects.filter(due_at__lte=now)
        for project_id in due.values_list("resource__root__project", flat=True).distinct():
            self.jobs.add(self._delete_orphans, project_id, lane=project_id)

    def _project_of(self, root_id: str) -> str | None:
        with suppress(*DATABASE_OUTAGE):  # the turn reports it
            return self.runner.project_of(root_id) or releasing(self._read_project, root_id)
        return None

    def _take_turn(self, root_id: str) -> None:
        with tracing(stack_id=root_id):
            self.runner.run(root_id)

    def _delete_orphans(self, project_id: str) -> None:
        delete_orphans(self.runtime, project_id)
