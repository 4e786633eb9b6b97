"""What needs attention and what is running, across a user's projects."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, F, Q, QuerySet

from orchestrator.datatypes.change_sets import Review
from orchestrator.datatypes.status import Kind, Progress
from orchestrator.models import ChangeSet, Command, CredentialCheck, Project, Stack
from orchestrator.models.condition_queries import has_a_condition, severity, worst_since
from orchestrator.models.credential_checks import EXPIRY_WARNING

from .change_sets import shown_change_set, without_files
from .conditions import ShownCondition, shown_conditions
from .remedies import Remedy, remedy
from .stack_list import live_roots

TROUBLES_SHOWN, PLANS_SHOWN, COMMANDS_SHOWN = 30, 10, 12
_SEALED = ("parameters", "outputs", "project__cloud")


@dataclass(frozen=True)
class Trouble:
    stack: Stack
    worst: ShownCondition
    others: list[ShownCondition]
    remedy: Remedy


def overview(user: User, now: datetime) -> dict[str, Any]:
    projects = Project.objects.readable_by(user)
    stacks = live_roots().filter(project__in=projects)
    troubled = stacks.filter(has_a_condition(now))
    counts = dict(troubled.values_list("project").annotate(Count("id")))
    names = dict(projects.values_list("id", "name"))
    running = _running(projects)
    changeable = set(Project.objects.changeable_by(user).values_list("id", flat=True))
    submitted = ChangeSet.objects.open(now).exclude(state=Review.PROPOSED)
    plans = without_files(submitted.filter(project__in=projects)).order_by("-created_at")
    return {
        "plans": [shown_change_set(it, now) for it in plans[:PLANS_SHOWN]],
        "plan_count": plans.count(),
        "changeable": changeable,
        "username": user.get_username(),
        "stack_count": stacks.count(),
        "credential_checks": _failing_credentials(projects, now)[:TROUBLES_SHOWN],
        "may_connect": user.is_superuser,
        "troubles": _troubles(troubled, changeable, now) if counts else [],
        "trouble_count": sum(counts.values()),
        "troubled_projects": sorted((names[id], id, count) for id, count in counts.items()),
        "running": running[:COMMANDS_SHOWN],
        "running_count": running.count(),
        "names_projects": len(names) > 1,
    }


def _troubles(troubled: QuerySet[Stack], changeable: set[str], now: datetime) -> list[Trouble]:
    """Worst first, and of those the newest, which is most likely what raised the alarm."""
    in_order = troubled.order_by(severity(now), worst_since().desc(), "name")
    stacks = in_order.select_related("project").defer(*_SEALED)[:TROUBLES_SHOWN]
    found = []
    for stack in stacks:
        if conditions := shown_conditions(stack.conditions, now):
            action = remedy(stack, conditions[0], may_change=stack.project_id in changeable)
            found.append(Trouble(stack, conditions[0], conditions[1:], action))
    return found


def _failing_credentials(projects: QuerySet[Project], now: datetime) -> QuerySet[CredentialCheck]:
    """Those that do not work or soon will not, which is the cause of many a stack's trouble."""
    is_failing = Q(state__in=CredentialCheck.PROBLEMS) | Q(expires_at__lt=now + EXPIRY_WARNING)
    checks = CredentialCheck.objects.filter(is_failing, project__in=projects)
    return checks.annotate(project_name=F("project__name")).order_by("project_name")


def _running(projects: QuerySet[Project]) -> QuerySet[Command]:
    """The commands that run or are queued, longest first."""
    unended = Command.objects.exclude(progress=Progress.DONE).values("id")
    work = [it for it in Kind if not it.is_notice]
    commands = Command.objects.filter(id__in=unended, kind__in=work, root__project__in=projects)
    of_stack = (f"root__{it}" for it in ("name", "health", "project__name"))
    shown = ("kind", "summary", "author", "accepted_at", "progress", "rollback_to", *of_stack)
    return commands.select_related("root__project").only(*shown).order_by("id")
