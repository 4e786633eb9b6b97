"""Chooses the action that helps with a stack's worst condition."""

from dataclasses import dataclass

from django.urls import reverse

from orchestrator.commands.preconditions import why_refused
from orchestrator.datatypes.conditions import Code
from orchestrator.datatypes.status import Kind
from orchestrator.models import Stack

from .causes import latest_command
from .conditions import ShownCondition
from .next_steps import next_steps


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
    if condition.code is Code.AT_MAXIMUM and not why_refused(stack, Kind.UPDATE):
        return Remedy("Raise the maximum", reverse("update", args=[stack.id]))
    best = next(iter(next_steps(stack, latest_command(stack))), None)  # the page's main button
    if best is None or best.command or condition.code is Code.UNREACHABLE:
        return look
    return Remedy(best.label, best.plan or best.edit, makes_a_plan=bool(best.plan))
