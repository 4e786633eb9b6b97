"""Chooses the action that helps with a stack's worst condition."""

from dataclasses import dataclass

from django.urls import reverse

from orchestrator.datatypes.conditions import Code
from orchestrator.datatypes.status import Action, State
from orchestrator.models import Stack

from .conditions import ShownCondition


@dataclass(frozen=True)
class Remedy:
    label: str
    address: str
    makes_a_plan: bool = False
    """Whether it is a POST, which leads to a plan. No remedy changes a stack by itself."""


def remedy(stack: Stack, condition: ShownCondition, *, may_change: bool) -> Remedy:
    page = reverse("stack", args=[stack.id])
    subject = reverse("resource", args=[stack.id, condition.resource]) if condition.resource else ""
    look = Remedy("See why", subject or page)
    if not may_change:
        return look
    if condition.code is Code.WAITING:
        return Remedy("Decide", page)
    if condition.code is Code.UNREACHABLE and subject:  # it is a metric that is missing
        return Remedy("Check the source", reverse("metric-sources", args=[stack.project_id]))
    if stack.state == State.IN_PROGRESS or stack.action in _NOT_MENDED_BY_AN_UPDATE:
        return look
    repair = Remedy("Repair", reverse("repair", args=[stack.id]), makes_a_plan=True)
    match condition.code:
        case Code.FAILED if stack.action != Action.CHECK:
            return Remedy("Retry", reverse("retry", args=[stack.id]), makes_a_plan=True)
        case Code.FAILED | Code.DRIFTED:
            return repair
        case Code.SHORT | Code.UNHEALTHY if stack.health.keys() & {"failed", "drifted"}:
            return repair
        case Code.ROLLED_BACK:
            return Remedy("Edit the template", reverse("update", args=[stack.id]))
        case Code.AT_MAXIMUM:
            return Remedy("Raise the maximum", reverse("update", args=[stack.id]))
    return look


_NOT_MENDED_BY_AN_UPDATE = (Action.DELETE, Action.SUSPEND, Action.RESUME, Action.ADOPT)
