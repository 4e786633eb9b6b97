from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from celery import Celery, bootsteps

from orchestrator import tasks
from orchestrator.drift import schedule
from orchestrator.errands import Errands
from orchestrator.models.connections import releasing
from orchestrator.models.workers import REPORT_INTERVAL
from orchestrator.outages import DATABASE_OUTAGE
from orchestrator.presence import Presence
from orchestrator.rehearsal.guests import answer_for_guests

from ..housekeeping import TIDY_SECONDS, tidy

SWEEP_SECONDS = 1
GUEST_SECONDS = 2


class Sweep(bootsteps.StartStopStep):
    """On the worker's own timer and threads, so that it needs no beat process and no broker."""

    requires = ("celery.worker.components:Timer", "celery.worker.components:Pool")

    def start(self, parent: Any) -> None:
        parent.errands = Errands(parent.pool.executor, tasks.STACKS_AT_ONCE)
        _repeat(parent, SWEEP_SECONDS, partial(tasks.sweep, parent.errands.add))
        # A cloud that hangs must not tie up the threads that commands run on.
        looks = Errands(ThreadPoolExecutor(schedule.LOOKS_AT_ONCE, "look"), schedule.LOOKS_AT_ONCE)
        _repeat(parent, SWEEP_SECONDS, partial(schedule.sweep, looks.add))
        _repeat(parent, GUEST_SECONDS, answer_for_guests)
        _repeat(parent, TIDY_SECONDS, partial(parent.errands.add, tidy))


class Report(bootsteps.StartStopStep):
    requires = ("celery.worker.components:Timer",)

    def start(self, parent: Any) -> None:
        self.presence = Presence()
        _repeat(parent, REPORT_INTERVAL.total_seconds(), self.presence.report)

    def stop(self, parent: Any) -> None:
        with suppress(*DATABASE_OUTAGE):  # its row goes stale instead
            self.presence.leave()


def _repeat(worker: Any, seconds: float, chore: Callable[[], object]) -> None:
    worker.timer.call_after(0, releasing, (chore,))
    worker.timer.call_repeatedly(seconds, releasing, (chore,))


app = Celery("hearth")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.steps["worker"].update([Sweep, Report])
app.set_default()  # for every thread, not only this one
