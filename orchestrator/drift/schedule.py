"""Chooses what to scan next. The schedule is in the database, shared by all workers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from orchestrator.cloud.client import LAG
from orchestrator.engine.connections import cloud_id
from orchestrator.engine.runtime import Runtime
from orchestrator.models import DriftMonitor, DriftPass, Project, Resource
from orchestrator.models.locking import writing
from orchestrator.models.monitors import MISSED_PASSES
from orchestrator.ops.tracing import tracing

from .passes import run_pass
from .scan import scan

LONGEST_SCAN = timedelta(minutes=5)
"""After this long, the worker of a scan or a pass is presumed dead, and it is due again."""
SCANS_PER_JOB = 20


def sweep(runtime: Runtime, start: Callable[..., None]) -> None:
    """Start what is due, in one lane per project so that a hung cloud delays no other."""
    now = runtime.now()
    runtime.listings.forget_unused(now)
    if settings.HEARTH_SCAN_INTERVAL:
        passes = DriftPass.objects.filter(due_at__lte=now).order_by("due_at", "pk")
        due = list(passes.values_list("pk", flat=True))
        for project_id in _affordable(due, runtime, runtime.budget.allows_listing):
            start(_pass_over, runtime, project_id, lane=project_id)
    scans = sorted(_due(now).values_list("root__project", "is_requested").distinct())
    requested = [project_id for project_id, is_requested in scans if is_requested]
    projects = [project_id for project_id, is_requested in scans if not is_requested]
    runtime.random.shuffle(projects)  # none is always first to a budget that they share
    for project_id in (*requested, *_affordable(projects, runtime, runtime.budget.allows_scan)):
        start(_scan_some, runtime, project_id, start, lane=project_id)


def _affordable(
    project_ids: Sequence[str], runtime: Runtime, allows: Callable[[str, datetime], bool]
) -> Iterator[str]:
    """Yield no more projects of a cloud than its budget could pay one request for, this second."""
    projects, taken = Project.objects.in_bulk(project_ids), Counter[str]()
    for project in filter(None, map(projects.get, project_ids)):
        cloud = cloud_id(project)
        if taken[cloud] < runtime.budget.per_second and allows(cloud, runtime.now()):
            taken[cloud] += 1
            yield project.id


def _pass_over(runtime: Runtime, project_id: str) -> None:
    began, project = runtime.now(), Project.objects.filter(id=project_id).first()
    if not project or runtime.stopping.is_set():
        return
    if not runtime.budget.allows_listing(cloud_id(project), began):
        return
    own = DriftPass.objects.filter(project=project)
    with writing():
        if not own.filter(due_at__lte=began).update(due_at=began + LONGEST_SCAN):
            return
    run_pass(project, runtime)
    with writing():
        if DriftMonitor.objects.filter(root__project=project).exists():
            own.update(due_at=began + settings.HEARTH_SCAN_INTERVAL)
        else:
            own.delete()


def _scan_some(runtime: Runtime, project_id: str, start: Callable[..., None]) -> None:
    if (project := Project.objects.filter(id=project_id).first()) is None:
        return
    if not DriftPass.objects.filter(project=project).exists():
        with writing():
            first = DriftPass(project=project, due_at=runtime.now())
            DriftPass.objects.bulk_create([first], ignore_conflicts=True)
    cloud, monitors = cloud_id(project), list(_in_order(project_id, runtime.now())[:SCANS_PER_JOB])
    for monitor in monitors:
        is_allowed = monitor.is_requested or runtime.budget.allows_scan(cloud, runtime.now())
        if runtime.stopping.is_set() or not is_allowed:
            return
        if _claim(monitor, runtime.now()):
            with tracing(stack_id=monitor.root_id):
                scan(monitor, runtime)
    if monitors:
        start(_scan_some, runtime, project_id, start, lane=project_id)


def _due(now: datetime) -> QuerySet[DriftMonitor]:
    """Select the monitors that are due for a scan.

    It skips stacks with a command running, or one so recent that the cloud's reads may not show its
    changes yet.
    """
    is_time = Q(due_at__lte=now) | Q(due_at=None, heals_next_at__lte=now)
    if interval := settings.HEARTH_SCAN_INTERVAL:
        is_time |= Q(due_at=None, digest=None, tried_at__lte=now - interval)
        is_time |= Q(due_at=None, tried_at__lte=now - MISSED_PASSES * interval)
    fresh = Resource.objects.filter(root=OuterRef("root"), finished_at__gt=now - LAG)
    return DriftMonitor.objects.filter(is_time, ~Exists(fresh), root__control__due_at=None)


def _in_order(project_id: str, now: datetime) -> QuerySet[DriftMonitor]:
    return _due(now).filter(root__project=project_id).order_by("-is_requested", "tried_at", "pk")


def _claim(monitor: DriftMonitor, now: datetime) -> bool:
    unclaimed = DriftMonitor.objects.filter(
        pk=monitor.pk, tried_at=monitor.tried_at, due_at=monitor.due_at
    )
    monitor.tried_at, monitor.due_at = now, now + LONGEST_SCAN
    with writing():
        return bool(unclaimed.update(tried_at=monitor.tried_at, due_at=monitor.due_at))
