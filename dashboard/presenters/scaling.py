"""A group's scaling history: its sizes over time, and the requests behind them."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from django.db.models import Q
from django.utils.text import capfirst

from orchestrator.datatypes.commands import (
    Outcome,
    Resize,
    Signal,
)
from orchestrator.datatypes.status import Kind
from orchestrator.models import Command, Resource
from orchestrator.resources.registry import implementation, names_of
from orchestrator.resources.scaling import ScalingPolicy

SIZES_SHOWN = 400
REQUESTS_SHOWN = 100


def history(group: Resource) -> dict[str, Any]:
    requests = list(_requests(group))
    return {
        "sizes": _sizes(group),
        "requests": requests[:REQUESTS_SHOWN],
        "has_more": len(requests) > REQUESTS_SHOWN,
    }


def _sizes(group: Resource) -> list[dict[str, Any]]:
    """Each change of its size or its bounds, oldest first."""
    events = group.root.events.filter(resource_id=group.id).order_by("-number")
    newest = events.values_list("time", "sizing")[:SIZES_SHOWN]
    stamps = [(time, sizing) for time, sizing in newest if sizing][::-1]
    runs = groupby(stamps, lambda it: {"min": it[1].min, "size": it[1].size, "max": it[1].max})
    return [{"time": next(run)[0], **sizing} for sizing, run in runs]


def _requests(group: Resource) -> Iterator[dict[str, Any]]:
    """The group's signals and resizes."""
    root, policies = group.root, _policies(group)
    asked = Q(kind=Kind.SIGNAL, resource_id__in=policies) | Q(
        kind=Kind.RESIZE, resource_id=group.id
    )
    for command in (
        root.commands.filter(asked).defer("payload").order_by("-id")[: REQUESTS_SHOWN + 1]
    ):
        yield {
            "key": f"command {command.id}",
            "time": command.accepted_at,
            "what": policies.get(command.resource_id) or _kind_of_resize(command),
            "by": _sender(command),
            "result": command.outcome,
            "outcome": _outcome(command),
        }


def _policies(group: Resource) -> dict[str, str]:
    """The names of the group's policies by id, including replaced and deleted ones."""
    found = {}
    for row in Resource.objects.filter(
        root=group.root_id, implementation__in=names_of(ScalingPolicy)
    ).exclude(physical_id=""):
        kind = implementation(row.implementation)
        assert isinstance(kind, ScalingPolicy)
        if kind.adjustment(row.properties).group == group.physical_id:
            found[row.id] = row.name
    return found


def _replaced(command: Command) -> str:
    return command.arguments.replaces if isinstance(command.arguments, Resize) else ""


def _kind_of_resize(command: Command) -> str:
    return f"Replace {member}" if (member := _replaced(command)) else "Resize"


def _sender(command: Command) -> str:
    alarm = command.arguments.alarm if isinstance(command.arguments, Signal) else ""
    return f"the alarm {alarm}" if alarm else command.author


def _outcome(command: Command) -> str:
    if (scaling := command.scaling) is None:
        return capfirst(command.verdict) or "Waiting for its turn"
    if _replaced(command):
        return capfirst(command.outcome) or "Under way"
    change = f"From {scaling.before:,} to {scaling.after:,}"
    is_done = command.outcome == Outcome.COMPLETE
    return change if is_done else f"{change}: {command.outcome or 'under way'}"
