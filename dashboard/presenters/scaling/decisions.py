"""Each request that changed a group's size or members, or tried to, with its reason."""

from datetime import UTC, datetime
from typing import Any

from django.db.models import Q
from django.utils.text import capfirst

from orchestrator.autoscaling.evaluation import next_try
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


def retry_time(memory: AutoscalerMemory) -> datetime | None:
    """When the autoscaler will repeat a resize or a replacement that has failed."""
    failed = (it for it in (memory.resizes, memory.replacements) if it.cause and not it.command)
    soonest = min(map(next_try, failed), default=None)
    return None if soonest is None else datetime.fromtimestamp(soonest, UTC)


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
            "why": _why(it, names.get(it.resource_id, "")),
            "by": _sender(it),
            "result": it.outcome,
            "outcome": _outcome(it),
            "cause": capfirst(it.cause) if it.outcome == Outcome.DECLINED else it.cause,
        }
        for it in found[:DECISIONS_SHOWN]
    ]
    return {"decisions": shown, "has_more": len(found) > DECISIONS_SHOWN}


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
        case Replace(members=members, keeps=keeps):
            rest = len(members) - NAMES_LISTED
            more = f" and {rest:,} more" if rest > 0 else ""
            return f"{'Keep' if keeps else 'Replace'} {', '.join(members[:NAMES_LISTED])}{more}"
        case Protect(enabled=enabled):
            return f"{'Protect' if enabled else 'Unprotect'} {subject}"
        case Resize(replaces=member) if member:
            return f"Replace {member}"
        case Resize(removes=member) if member:
            return f"Remove {member}"
        case _ if command.kind == Kind.HEAL:
            return "Replace its lost members"
        case _ if command.scaling:
            return _change(command.scaling.before, command.scaling.after)
        case Autoscale(before=before, size=size):
            return _change(before, size)
        case Resize(size=size):
            return f"Resize to {size:,}"
    return f"Signal {subject}"


def _change(before: int, after: int) -> str:
    if before == after:
        return f"Fill up to {after:,}"
    return f"{'Grow' if after > before else 'Shrink'} from {before:,} to {after:,}"


def _why(command: Command, subject: str) -> str:
    if isinstance(command.arguments, Autoscale | Replace):
        return str(capfirst(command.arguments.because))
    return f"A signal to {subject}" if command.kind == Kind.SIGNAL and command.scaling else ""


def _sender(command: Command) -> str:
    alarm = command.arguments.alarm if isinstance(command.arguments, Signal) else ""
    return f"the alarm {alarm}" if alarm else command.author


def _outcome(command: Command) -> str:
    if command.outcome == Outcome.DELIVERED:
        return "Complete"
    return str(capfirst(command.outcome)) or ("Under way" if command.scaling else "Waiting")
