"""Builds the snapshots and updates that pages receive. Secrets are masked here."""

import json
from datetime import datetime
from typing import Any

from django.db.models import Case, Max, Q, QuerySet, When
from django.utils import timezone
from django.utils.crypto import salted_hmac
from msgspec import to_builtins

from dashboard.presenters.causes import first_failure, has_ended_badly, latest_command
from dashboard.presenters.conditions import shown_conditions
from dashboard.presenters.drift import drift_of, monitor_of
from dashboard.presenters.events import event_of
from dashboard.presenters.file_names import FileNames
from dashboard.presenters.next_steps import next_steps
from orchestrator.commands.preconditions import why_no_rollback, why_refused
from orchestrator.datatypes.observed import drift_in
from orchestrator.datatypes.status import Action, Kind, State, condition
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.language.values import is_secret, masked, reveal
from orchestrator.models import Event, Resource, Stack
from orchestrator.models.stacks import sequence_of
from orchestrator.resources.base import CloudType
from orchestrator.resources.missing import MissingType
from orchestrator.resources.nesting import NestedType
from orchestrator.resources.registry import implementation, names_of
from orchestrator.resources.scaling import ScalingPolicy

Json = dict[str, Any]

MOST_EVENTS = 200
RESOURCES_EMBEDDED = 300
_STATUS = ("id", "name", "action", "state", "reason", "command", "started_at", "finished_at")
_RESOURCE = (
    *("stack_id", "type_name", "physical_id", "position", "role", "sizing", "cooldown_until"),
    *("paused_at", "tainted", "external", "needs", "batch", "wait", "observed"),
    *("is_secondary_failure", "revision", "created_at"),
)
_IF_SET = ("group_state", "member_state", "drained_at", "ignored")
"""Few rows have these, so the others leave them out."""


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
    files = FileNames(root_id)
    return {
        "is_snapshot": since is None,
        "sequence": until,
        "resources": [_resource(it, files) for it in rows if not it["deleted_at"]],
        "removed": [it["id"] for it in rows if it["deleted_at"]],
        "departed": [_resource(it, files) for it in rows if it["deleted_at"] and it["started_at"]],
        "events": [] if since is None else _news(root_id, since, until),
        "stack": _stack(Stack.objects.get(id=root_id)),
    }


def _news(root_id: str, since: int, until: int) -> list[Json]:
    recent = Event.objects.filter(root_id=root_id, number__gt=since, number__lte=until)
    return [event_of(it) for it in recent.order_by("-number")[:MOST_EVENTS]][::-1]


def _is_forgotten(root_id: str, since: int) -> bool:
    """Whether retention has removed events after `since`.

    It may then have removed deleted resources too, so the page needs a snapshot.
    """
    numbers = Event.objects.filter(root_id=root_id).values_list("number", flat=True)
    return since + 1 < (numbers.order_by("number").first() or 0)


def _stack(stack: Stack) -> Json:
    refusals = {kind.value: why_refused(stack, kind) for kind in Kind}
    refusals["rollback"] = refusals["cancel"] or why_no_rollback(stack)
    refusals["reject"], refusals["remove"] = refusals["rollback"], refusals["resize"]
    command = latest_command(stack)
    running = command if stack.state == State.IN_PROGRESS else None
    return {
        **_status({name: getattr(stack, name) for name in (*_STATUS, "description", "health")}),
        "is_deleted": stack.deleted_at is not None,
        "is_protected": stack.is_protected,
        "refusals": refusals,
        "watch": monitor_of(stack.id),
        "work": _work(running) if running else "",
        "deadline": running.deadline.isoformat() if running and running.deadline else None,
        "cause": first_failure(stack, command),
        "has_ended_badly": has_ended_badly(stack),
        "conditions": _conditions(stack),
        "next_steps": to_builtins(next_steps(stack, command)),
        "tags": list(stack.tags.values_list("name", flat=True)),
        "parameters": masked(stack.parameters),
        "outputs": {name: _output(stack, name, it) for name, it in stack.outputs.items()},
    }


def _conditions(stack: Stack) -> list[Json]:
    """A condition that ends by itself sends no message then, so the page is told when."""
    ends = {it.code: it.until for it in stack.conditions}
    shown = shown_conditions(stack.conditions, timezone.now())
    return [to_builtins(it) | {"until": to_builtins(ends[it.code])} for it in shown]


def _output(stack: Stack, name: str, output: Json) -> Json:
    """A secret has a `version`, which changes with its value and tells nothing about it."""
    if not is_secret(output):
        return {**masked(output), "is_secret": False}
    value = json.dumps([stack.id, name, reveal(output)], sort_keys=True)
    version = salted_hmac("output version", value, algorithm="sha256").hexdigest()[:16]
    return {**masked(output), "is_secret": True, "version": version}


def _work(command: CommandRecord) -> str:
    """The action that a running command is performing.

    The stack's status does not tell: a cancel keeps the old action, and rolling back a create is a
    delete.
    """
    if command.is_rolling_back:
        return Action.ROLLBACK if command.rollback_to else Action.DELETE
    return Kind.CANCEL.name if command.kind is Kind.CANCEL else command.action


def _resource(row: Any, files: FileNames) -> Json:
    shown = _status({name: row[name] for name in (*_STATUS, *_RESOURCE)})
    del shown["observed"]
    shown["type_name"] = files.shorten(row["type_name"])
    shown |= to_builtins({"drift": drift_of(row), "sizing": row["sizing"], "wait": row["wait"]})
    shown |= {name: to_builtins(row[name]) for name in _IF_SET if row[name]}
    if row["observed"] and row["observed"].accepted:
        shown["accepted"] = to_builtins(row["observed"].accepted)
    kind = implementation(row["implementation"])
    shown["is_nested"] = isinstance(kind, NestedType)
    shown["is_group"] = isinstance(kind, NestedType) and kind.is_group
    if isinstance(kind, CloudType):
        shown["is_watched"] = not (row["external"] or isinstance(kind, MissingType))
    if isinstance(kind, ScalingPolicy) and row["physical_id"]:
        adjustment = kind.adjustment(properties := row["policy"])
        effect = "Resizes its group" if is_secret(properties) else str(adjustment)
        shown["policy"] = {"effect": effect}
        shown["policy"]["group"] = "" if is_secret(properties) else adjustment.group
    return shown


def _status(row: Any) -> Json:
    shown = {key: it.isoformat() if isinstance(it, datetime) else it for key, it in row.items()}
    return shown | {
        "condition": condition(row["action"], row["state"], drift_in(row.get("observed")))
    }
