"""A group's scaling history: its sizes over time, and the requests behind them."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from django.db.models import Q

from orchestrator.commands import REFUSED_SIGNAL
from orchestrator.models import Command, Resource
from orchestrator.resources.registry import implementation, names_of
from orchestrator.resources.scaling import ScalingPolicy
from orchestrator.status import Kind

SIZES_SHOWN = 400
REQUESTS_SHOWN = 100


def history(group: Resource) -> dict[str, Any]:
    requests = sorted(_requests(group), key=lambda it: it["time"], reverse=True)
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
    """The group's signals and resizes.

    A signal refused at admission has an event but no command.
    """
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
            "what": policies.get(command.resource_id, "Resize"),
            "by": command.author,
            "result": command.result,
            "outcome": _outcome(command),
        }
    refusals = root.events.filter(resource_id__in=policies, reason__startswith=REFUSED_SIGNAL)
    for event in refusals.order_by("-number")[: REQUESTS_SHOWN + 1]:
        yield {
            "key": f"event {event.number}",
            "time": event.time,
            "what": event.name,
            "by": "",
            "result": "declined",
            "outcome": event.reason,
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


def _outcome(command: Command) -> str:
    if "after" not in command.arguments:
        return command.outcome[:1].upper() + command.outcome[1:] or "Waiting for its turn"
    change = f"From {command.arguments['before']:,} to {command.arguments['after']:,}"
    return change if command.result == "complete" else f"{change}: {command.result or 'under way'}"
