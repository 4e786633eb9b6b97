"""Builds the snapshots and updates that pages receive. Secrets are masked here."""

from datetime import datetime
from typing import Any

from django.db.models import Case, Max, Q, QuerySet, When
from msgspec import to_builtins

from dashboard.presenters.causes import first_failure, has_ended_badly, latest_command
from dashboard.presenters.drift import drift_of, monitor_of
from orchestrator.commands.preconditions import why_no_rollback, why_refused
from orchestrator.datatypes import events
from orchestrator.datatypes.observed import drift_in
from orchestrator.datatypes.status import Action, Kind, State, condition
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.language.values import is_secret, masked
from orchestrator.models import Event, Resource, Stack
from orchestrator.models.stacks import sequence_of
from orchestrator.ops.retention import EVENTS_ALWAYS_KEPT
from orchestrator.resources.nesting import NestedType
from orchestrator.resources.registry import implementation, names_of
from orchestrator.resources.scaling import ScalingPolicy

Json = dict[str, Any]

EVENTS_SHOWN = EVENTS_ALWAYS_KEPT
RESOURCES_EMBEDDED = 300
_STATUS = ("id", "name", "action", "state", "reason", "command", "started_at", "finished_at")
_RESOURCE = (
    *("stack_id", "type_name", "physical_id", "position", "role", "sizing", "cooldown_until"),
    *("paused_at", "tainted", "external", "needs", "batch", "wait", "observed"),
    *("is_secondary_failure", "revision", "created_at"),
)
_IF_SET = ("group_state", "member_state", "drained_at")
"""Few rows have these, so the others leave them out."""
_EVENT_CONDITIONS: dict[type, str] = {
    **dict.fromkeys((events.DriftFound, events.ZoneFull), "drifted"),
    **dict.fromkeys((events.Protected, events.CanaryPassed), "complete"),
    **dict.fromkeys((events.Declined, events.SignalRefused, events.ReportIgnored), "pending"),
}
"""The events whose badge is not that of their status."""
_EVENT_LABELS: dict[type, str] = {
    events.DriftFound: "Drifted",
    events.Assessed: "Autoscaler",
    events.Grown: "Growing",
    events.Protected: "Protection",
    events.ZoneFull: "Zone full",
    events.CanaryPassed: "Canary",
}
"""The events that only repeat their resource's status, which would mislead as their heading."""


def sequence(root_id: str) -> int:
    return sequence_of.one(root_id)


def changes(root_id: str, since: int | None, until: int) -> Json:
    """Everything that changed after sequence number `since`, or a snapshot if that is None.

    `until` must be read first. A row may then be newer than it, and is simply sent again.
    """
    rows = _in_view(root_id) if since is None else _all(root_id).filter(sequence__gt=since)
    found = _read(rows)
    if since is not None and _is_forgotten(root_id, since):
        return changes(root_id, None, until)
    return _message(root_id, found, since, until)


def opening(root_id: str, *wanted: str) -> Json:
    """The snapshot embedded in a page. For a large stack it is partial, and the socket sends the
    rest.

    A partial one has the `wanted` rows first, then top-level and failed resources.
    """
    until, rows = sequence(root_id), _in_view(root_id)
    if not rows[RESOURCES_EMBEDDED:].exists():
        return changes(root_id, None, until)
    vital = Q(stack_id=root_id) | Q(state=State.FAILED)
    rank = Case(When(id__in=wanted, then=0), When(vital, then=1), default=2)
    live = rows.filter(deleted_at=None).order_by(rank, "position")
    return _message(root_id, _read(live[:RESOURCES_EMBEDDED]), None, until) | {"is_partial": True}


def _all(root_id: str) -> QuerySet[Resource]:
    return Resource.objects.filter(root_id=root_id)


def _in_view(root_id: str) -> QuerySet[Resource]:
    """The live resources, plus those that the last operation deleted, for its timeline."""
    rows = _all(root_id)
    return rows.filter(Q(deleted_at=None) | Q(command=rows.aggregate(it=Max("command"))["it"] or 0))


def _read(rows: QuerySet[Resource]) -> list[Any]:
    """Load the rows. Only a scaling policy's properties are shown, so no others are decrypted."""
    policy = Case(When(implementation__in=names_of(ScalingPolicy), then="properties"))
    columns = (*_STATUS, *_RESOURCE, *_IF_SET, "implementation", "deleted_at")
    return list(rows.values(*columns, policy=policy))


def _message(root_id: str, rows: list[Any], since: int | None, until: int) -> Json:
    recent = Event.objects.filter(root_id=root_id, number__gt=since or 0, number__lte=until)
    return {
        "is_snapshot": since is None,
        "sequence": until,
        "resources": [_resource(row) for row in rows if not row["deleted_at"]],
        "removed": [row["id"] for row in rows if row["deleted_at"]],
        "departed": [_resource(row) for row in rows if row["deleted_at"] and row["started_at"]],
        "events": [event_of(it) for it in recent.order_by("-number")[:EVENTS_SHOWN]][::-1],
        "stack": _stack(Stack.objects.get(id=root_id)),
    }


def _is_forgotten(root_id: str, since: int) -> bool:
    """Whether retention has removed events after `since`.

    It may then have removed deleted resources too, so the page needs a snapshot.
    """
    numbers = Event.objects.filter(root_id=root_id).values_list("number", flat=True)
    return since + 1 < (numbers.order_by("number").first() or 0)


def _stack(stack: Stack) -> Json:
    obstacles = {kind.value: why_refused(stack, kind) for kind in Kind}
    obstacles["rollback"] = obstacles["cancel"] or why_no_rollback(stack)
    obstacles["reject"], obstacles["remove"] = obstacles["rollback"], obstacles["resize"]
    command = latest_command(stack)
    running = command if stack.state == State.IN_PROGRESS else None
    return {
        **_status({name: getattr(stack, name) for name in (*_STATUS, "description", "health")}),
        "is_deleted": stack.deleted_at is not None,
        "obstacles": obstacles,
        "watch": monitor_of(stack.id),
        "work": _work(running) if running else "",
        "deadline": running.deadline.isoformat() if running and running.deadline else None,
        "cause": first_failure(stack, command),
        "has_ended_badly": has_ended_badly(stack),
        "way_back": stack.good_revision if stack.good_revision != stack.revision else 0,
        "parameters": masked(stack.parameters),
        "outputs": {
            name: {**masked(output), "is_secret": is_secret(output)}
            for name, output in stack.outputs.items()
        },
    }


def _work(command: CommandRecord) -> str:
    """The action that a running command is performing.

    The stack's status does not tell: a cancel keeps the old action, and rolling back a create is a
    delete.
    """
    if command.is_rolling_back:
        return Action.ROLLBACK if command.rollback_to else Action.DELETE
    return Kind.CANCEL.name if command.kind is Kind.CANCEL else command.action


def _resource(row: Any) -> Json:
    shown = _status({name: row[name] for name in (*_STATUS, *_RESOURCE)})
    del shown["observed"]
    shown["condemned"], shown["followed"] = shown.pop("tainted"), shown.pop("is_secondary_failure")
    shown |= to_builtins({"drift": drift_of(row), "sizing": row["sizing"], "wait": row["wait"]})
    shown |= {name: to_builtins(row[name]) for name in _IF_SET if row[name]}
    kind = implementation(row["implementation"])
    shown["is_nested"] = isinstance(kind, NestedType)
    shown["is_group"] = isinstance(kind, NestedType) and kind.is_group
    if isinstance(kind, ScalingPolicy) and row["physical_id"]:
        adjustment = kind.adjustment(properties := row["policy"])
        effect = "Resizes its group" if is_secret(properties) else str(adjustment)
        shown["policy"] = {"effect": effect, "may_shrink": adjustment.may_shrink}
        shown["policy"]["group"] = "" if is_secret(properties) else adjustment.group
    return shown


def event_of(event: Event) -> Json:
    names = ("number", "time", "resource_id", "name", "path", "action", "state", "reason")
    shown = _status({name: getattr(event, name) for name in names})
    if detail := event.detail:
        shown |= {"code": detail.code, "reason": event.reason or str(detail)}
        shown["condition"] = _EVENT_CONDITIONS.get(type(detail), shown["condition"])
        if label := _EVENT_LABELS.get(type(detail)):
            shown["label"] = label
        if isinstance(detail, events.Assessed):
            shown["condition"] = "drifted" if detail.findings else "complete"
    return shown


def _status(row: Any) -> Json:
    shown = {key: it.isoformat() if isinstance(it, datetime) else it for key, it in row.items()}
    return shown | {
        "condition": condition(row["action"], row["state"], drift_in(row.get("observed")))
    }
