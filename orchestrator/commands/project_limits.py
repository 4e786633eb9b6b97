"""A project's limits on its stacks and on its rate of commands."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Count, QuerySet

from orchestrator.datatypes.status import Kind
from orchestrator.models import CommandRate, Project, Stack
from orchestrator.models.statements import Prepared
from orchestrator.ops import tracing

from .preconditions import Refused

COUNTED = frozenset(
    (
        *(Kind.CREATE, Kind.UPDATE, Kind.SUSPEND, Kind.RESUME, Kind.CHECK),
        *(Kind.SNAPSHOT, Kind.SIGNAL, Kind.RESIZE, Kind.PROTECT),
    )
)
"""Other kinds end work, or let it end, and are never refused. Neither is the rotation of a
webhook, which is how to stop a flood of signals."""


class OverLimit(Refused):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def count_command(stack: Stack, kind: Kind, now: datetime) -> None:
    """Count a command against its project's rate, in the transaction that stores it."""
    usual = settings.HEARTH_PROJECT_COMMANDS_PER_SECOND
    if _is_counted(kind) and not CommandRate.take(stack.project_id, now, usual):
        raise _too_fast(stack.project)


def check_rate(project: Project, kind: Kind, now: datetime) -> None:
    """Refuse ahead of `count_command`, so that a flood is not planned first."""
    if _is_counted(kind) and not CommandRate.has_room(project.id, now):
        raise _too_fast(project)


def check_stack_count(project: Project, *, adding: int) -> None:
    """After `count_command`, whose lock orders a project's creates, the count is exact."""
    most = project.max_stacks or settings.HEARTH_PROJECT_STACKS
    if (_live_roots.first(project.id) or 0) + adding > most:
        what = f"The project '{project}' has reached its limit of {most:,} stacks."
        raise OverLimit(f"{what} Delete one, or ask an operator to raise it.", retry_after=60)


def _is_counted(kind: Kind) -> bool:
    """Hearth's own commands, such as the autoscaler's, come through no interface."""
    return kind in COUNTED and bool(tracing.current().via)


def _too_fast(project: Project) -> OverLimit:
    most = project.max_commands_per_second or settings.HEARTH_PROJECT_COMMANDS_PER_SECOND
    what = f"The project '{project}' is sending more commands than its limit of {most:,} a second."
    return OverLimit(
        f"{what} Try again in a second, or ask an operator to raise it.", retry_after=1
    )


@Prepared
def _live_roots(project_id: str) -> QuerySet[Any]:
    roots = Stack.objects.filter(project_id=project_id, parent=None, deleted_at=None)
    counted = roots.values("project_id").annotate(count=Count("*"))
    return counted.values_list("count", flat=True)
