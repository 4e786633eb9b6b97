"""Chooses which stack to scan next. The schedule is in the database, shared by all workers."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from orchestrator.engine.apply.objects.polling import LAG
from orchestrator.engine.runtime import Runtime
from orchestrator.models import DriftMonitor, Resource
from orchestrator.models.locking import writing
from orchestrator.ops.tracing import tracing

from .scan import scan

LONGEST_SCAN = timedelta(minutes=5)
"""After this long, the scan's worker is presumed dead and the scan is due again."""


def sweep(runtime: Runtime, start: Callable[..., None]) -> None:
    """Start the due scans, in one lane per project so that a hung cloud delays no other."""
    due = _due(runtime.now())
    for project_id in due.values_list("root__project", flat=True).distinct():
        start(_scan_next, runtime, project_id, start, lane=project_id)


def _scan_next(runtime: Runtime, project_id: str, start: Callable[..., None]) -> None:
    if not runtime.stopping.is_set() and (monitor := claim_next(project_id, runtime.now())):
        with tracing(stack_id=monitor.root_id):
            scan(monitor, runtime)
        start(_scan_next, runtime, project_id, start, lane=project_id)


def _due(now: datetime) -> QuerySet[DriftMonitor]:
    """Select the monitors that are due for a scan.

    It skips stacks with a command running, or one so recent that the cloud's reads may not show its
    changes yet.
    """
    is_time = Q(due_at__lte=now) | Q(due_at=None, heals_next_at__lte=now)
    if interval := settings.HEARTH_SCAN_INTERVAL:
        is_time |= Q(due_at=None, tried_at__lte=now - interval)
    fresh = Resource.objects.filter(root=OuterRef("root"), finished_at__gt=now - LAG)
    return DriftMonitor.objects.filter(is_time, ~Exists(fresh), root__control__due_at=None)


def claim_next(project_id: str, now: datetime) -> DriftMonitor | None:
    due = _due(now).filter(root__project=project_id)
    while monitor := due.order_by("-is_requested", "tried_at").first():
        unclaimed = DriftMonitor.objects.filter(
            pk=monitor.pk, tried_at=monitor.tried_at, due_at=monitor.due_at
        )
        monitor.tried_at, monitor.due_at = now, now + LONGEST_SCAN
        with writing():
            if unclaimed.update(tried_at=monitor.tried_at, due_at=monitor.due_at):
                return monitor
    return None
