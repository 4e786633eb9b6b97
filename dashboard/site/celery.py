from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from celery import Celery, bootsteps
from celery.loaders.app import AppLoader
from django.conf import settings

from dashboard.processes.housekeeping import TIDY_SECONDS, tidy
from orchestrator.drift import schedule
from orchestrator.models.connections import releasing
from orchestrator.models.workers import LONGEST_SILENCE, REPORT_INTERVAL
from orchestrator.ops.outages import DATABASE_OUTAGE
from orchestrator.rehearsal.guests import answer_for_guests
from orchestrator.runtime import tasks
from orchestrator.runtime.heartbeat import Heartbeat

SWEEP_SECONDS = 1
GUEST_SECONDS = 2


class Sweep(bootsteps.StartStopStep):
    """On the worker's own timer, so that it needs no beat process and no broker."""

    requires = ("celery.worker.components:Timer",)

    def start(self, parent: Any) -> None:
        # A lease is renewed once a fifth of a call's timeout is all that it has to spare.
        _repeat(parent, min(SWEEP_SECONDS, settings.HEARTH_CALL_TIMEOUT / 10), tasks.tend_turns)
        _repeat(parent, SWEEP_SECONDS, tasks.sweep)
        _repeat(parent, SWEEP_SECONDS, partial(schedule.sweep, tasks.chores.add))
        _repeat(parent, GUEST_SECONDS, answer_for_guests)
        _repeat(parent, TIDY_SECONDS, partial(tasks.chores.add, tidy))


class Report(bootsteps.StartStopStep):
    requires = ("celery.worker.components:Timer",)

    def start(self, parent: Any) -> None:
        self.heartbeat = Heartbeat()
        _repeat(parent, REPORT_INTERVAL.total_seconds(), self._report)

    def _report(self) -> None:
        """A worker that could take no stack does not count, however alive its process is."""
        if tasks.turns.is_stalled(LONGEST_SILENCE.total_seconds()):
            self.heartbeat.leave()
        else:
            self.heartbeat.report()

    def stop(self, parent: Any) -> None:
        with suppress(*DATABASE_OUTAGE):  # its row goes stale instead
            self.heartbeat.leave()


def _repeat(worker: Any, seconds: float, chore: Callable[[], object]) -> None:
    worker.timer.call_after(0, releasing, (chore,))
    worker.timer.call_repeatedly(seconds, releasing, (chore,))


class _Loader(AppLoader):
    def import_from_cwd(self, module: str, imp: Any = None, package: str | None = None) -> Any:
        return self.import_module(module, package)


# Celery's own loader, and its fix-up for Django, put the current directory first in `sys.path`.
app = Celery("hearth", loader=_Loader, fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.steps["worker"].update([Sweep, Report])
app.set_default()  # for every thread, not only this one
