"""Each request that changed a group's size or members, or tried to, with its reason."""

from typing import Any

from django.db.models import Q
from django.utils.text import capfirst

from orchestrator.datatypes.autoscaler import AutoscalerMemory
from orchestrator.datatypes.commands import Autoscale, Outcome, Protect, Replace, Resize, Signal
from orchestrator.datatypes.status import Kind, State
from orchestrator.models import Command, Resource
from orchestrator.resources.registry import implementation, names_of
from orchestrator.resources.scaling import ScalingPolicy

DECISIONS_SHOWN = 100
NAMES_LISTED = 3


def explanation(group: Resource, memory: AutoscalerMemory) -> str:
    """Why the group has its size now. Only growth goes on beside other work."""
    asked, is_busy = memory.sizing.asked, State.IN_PROGRESS in (group.state, group.root.state)
    if memory.explanation and is_busy and group.sizing and (asked or 0) < group.sizing.size:
        return f"{memory.explanation}, but it shrinks only after the running work"
    return memory.explanation


def decisions(group: Resource) -> dict[str, Any]:
    """The newest ones first."""
    policies = _policies(group)
    members = Resource.objects.filter(stack_id=group.physical_id)
    asked = (
        Q(kind=Kind.SIGNAL, resource_id__in=policies)
        | Q(kind__in=(Kind.RESIZE, Kind.HEAL), resource_id=group.id)
        | Q(kind=Kind.PROTECT, resource_id__in=members.values("id"))
    )
    newest = group.root.commands.filter(asked).defer("payload").order_by("-id")
    found = list(newest[: DECISIONS_SHOWN + 1])
    named = members.filter(id__in={it.resource_id for it in found}).values_list("id", "name")
    names = policies | dict(named)
    shown = [
        {
            "key": it.id,
            "time": it.accepted_at,
            "what": _what(it, names.get(it.resource_id, "")),
            "by": _sender(it),
            "result": it.outcome,
            "outcome": _outcome(it),
            "cause": it.cause if it.outcome == Outcome.FAILED else "",
        }
        for it in found[:DECISIONS_SHOWN]
    ]
    return {"decisions": shown, "has_more": len(found) > DECISIONS_SHOWN}


def _is_replacement(command: Command) -> bool:
    arguments = command.arguments
    return command.kind == Kind.HEAL or (isinstance(arguments, Resize) and bool(arguments.replaces))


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


def _what(command: Command, subject: str) -> str:
    """`subject` is the name of the policy or member that the command was sent to."""
    match command.arguments:
        case Autoscale(before=before, because=because):
            return f"{because}, from {before:,}"
        case Replace(members=members, because=because, keeps=keeps):
            rest = len(members) - NAMES_LISTED
            more = f" and {rest:,} more" if rest > 0 else ""
            verb = "Keep" if keeps else "Replace"
            return f"{verb} {', '.join(members[:NAMES_LISTED])}{more}: {because}"
        case Protect(enabled=enabled):
            return f"{'Protect' if enabled else 'Unprotect'} {subject}"
        case Resize(replaces=member) if member:
            return f"Replace {member}"
        case Resize(removes=member) if member:
            return f"Remove {member}"
        case Resize(size=size):
            return f"Resize to {size:,}"
    return "Replace its lost members" if command.kind == Kind.HEAL else subject


def _sender(command: Command) -> str:
    alarm = command.arguments.alarm if isinstance(command.arguments, Signal) else ""
    return f"the alarm {alarm}" if alarm else command.author


def _outcome(command: Command) -> str:
    if command.outcome == Outcome.DELIVERED:
        return "Complete"
    if (scaling := command.scaling) is None:
        return capfirst(command.verdict) or "Waiting for its turn"
    if _is_replacement(command):
        return capfirst(command.outcome) or "Under way"
    change = f"From {scaling.before:,} to {scaling.after:,}"
    is_done = command.outcome == Outcome.COMPLETE
    return change if is_done else f"{change}: {command.outcome or 'under way'}"
