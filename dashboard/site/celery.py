from typing import Any

from celery import Celery, bootsteps

from orchestrator import tasks
from orchestrator.models.workers import REPORT_INTERVAL
from orchestrator.presence import Presence
from orchestrator.rehearsal.guests import answer_for_guests

from ..housekeeping import TIDY_SECONDS, tidy

SWEEP_SECONDS = 2


class Sweep(bootsteps.StartStopStep):
    """On the worker's own timer, so that there is no beat process to run."""

    requires = ("celery.worker.components:Timer",)

    def start(self, parent: Any) -> None:
        parent.timer.call_after(0, tasks.sweep)
        parent.timer.call_repeatedly(SWEEP_SECONDS, tasks.sweep)
        parent.timer.call_repeatedly(SWEEP_SECONDS, answer_for_guests)
        parent.timer.call_after(0, tidy.delay)
        parent.timer.call_repeatedly(TIDY_SECONDS, tidy.delay)


class Report(bootsteps.StartStopStep):
    requires = ("celery.worker.components:Timer",)

    def start(self, parent: Any) -> None:
        self.presence = Presence()
        parent.timer.call_after(0, self.presence.report)
        parent.timer.call_repeatedly(REPORT_INTERVAL.total_seconds(), self.presence.report)

    def stop(self, parent: Any) -> None:
        self.presence.leave()


app = Celery("hearth")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.steps["worker"].update([Sweep, Report])
app.set_default()  # for every thread, not only this one
