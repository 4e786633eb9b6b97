"""The Celery app, and the periodic jobs that every worker runs."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from celery import Celery, bootsteps
from celery.loaders.app import AppLoader
from django.conf import settings

from dashboard.processes.housekeeping import CLEANUP_SECONDS, delete_expired_rows
from dashboard.processes.worker_locks import take_over_from_dead_workers
from orchestrator.autoscaling.scheduler import Evaluator
from orchestrator.commands import credential_checks
from orchestrator.concurrency.work_pool import WorkPool
from orchestrator.drift import schedule
from orchestrator.models.connections import releasing
from orchestrator.models.workers import LONGEST_SILENCE, REPORT_INTERVAL
from orchestrator.notifications import delivery
from orchestrator.ops.outages import DATABASE_OUTAGE
from orchestrator.rehearsal.guests import answer_for_guests
from orchestrator.runtime.heartbeat import Heartbeat
from orchestrator.runtime.scheduler import Scheduler

SWEEP_SECONDS = 1
GUEST_SECONDS = 2
CREDENTIALS_SECONDS = 10
EVALUATIONS_PER_LANE = 16


class PeriodicJobs(bootsteps.StartStopStep):
    """Runs jobs on the worker's own timer, so they need neither Celery beat nor the broker."""

    requires = ("celery.worker.components:Timer",)

    def start(self, parent: Any) -> None:
        scheduler: Scheduler = parent.app.scheduler
        runtime, start_job = scheduler.runtime, scheduler.jobs.add
        clean_up = partial(delete_expired_rows, runtime)
        _repeat(parent, SWEEP_SECONDS, partial(take_over_from_dead_workers, runtime))
        _repeat(parent, SWEEP_SECONDS, scheduler.sweep)
        _repeat(parent, SWEEP_SECONDS, partial(schedule.sweep, runtime, start_job))
        evaluations = WorkPool("evaluation", at_once=2, per_lane=EVALUATIONS_PER_LANE)
        claim = partial(Evaluator(runtime).sweep, evaluations.add)
        _repeat(
            parent, min(SWEEP_SECONDS, settings.HEARTH_SCALE_SECONDS / 4), partial(start_job, claim)
        )
        deliveries = WorkPool("delivery", per_lane=1)  # a lane for each target
        _repeat(parent, SWEEP_SECONDS, partial(delivery.sweep, runtime, deliveries.add))
        _repeat(parent, GUEST_SECONDS, partial(answer_for_guests, runtime))
        check_credentials = partial(credential_checks.sweep, start_job)
        _repeat(parent, CREDENTIALS_SECONDS, partial(start_job, check_credentials))
        _repeat(parent, CLEANUP_SECONDS, partial(start_job, clean_up))


class ReportHeartbeat(bootsteps.StartStopStep):
    """Records in the database that this worker is alive."""

    requires = ("celery.worker.components:Timer",)

    def start(self, parent: Any) -> None:
        scheduler: Scheduler = parent.app.scheduler
        self.heartbeat, self._turns = Heartbeat(scheduler.runtime.worker_id), scheduler.turns
        _repeat(parent, REPORT_INTERVAL.total_seconds(), self._report)

    def _report(self) -> None:
        """A worker whose threads are all stuck is reported as gone, though its process lives."""
        if self._turns.is_stalled(LONGEST_SILENCE.total_seconds()):
            self.heartbeat.leave()
        else:
            self.heartbeat.report()

    def stop(self, parent: Any) -> None:
        with suppress(*DATABASE_OUTAGE):  # the heartbeat then simply expires
            self.heartbeat.leave()


def _repeat(worker: Any, seconds: float, job: Callable[[], object]) -> None:
    worker.timer.call_after(0, releasing, (job,))
    worker.timer.call_repeatedly(seconds, releasing, (job,))


class _Loader(AppLoader):
    def import_from_cwd(self, module: str, imp: Any = None, package: str | None = None) -> Any:
        return self.import_module(module, package)


class _App(Celery):
    scheduler: Scheduler
    """Set when a worker starts. Its task and its periodic jobs find the runtime here."""


# Celery's default loader and its Django fix-up would import code from the current directory.
app = _App("hearth", loader=_Loader, fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.steps["worker"].update([PeriodicJobs, ReportHeartbeat])
app.set_default()  # makes it the current app in every thread
