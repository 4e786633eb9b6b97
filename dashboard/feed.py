"""What pages are told about stacks. Secrets are masked here, before anything is sent."""

from datetime import datetime
from typing import Any

from orchestrator.language.values import is_secret, masked
from orchestrator.models import Control, Event, Resource, Stack
from orchestrator.obstacles import obstacle, rollback_obstacle
from orchestrator.resources.nesting import NestedType
from orchestrator.resources.registry import implementation
from orchestrator.resources.scaling import ScalingPolicy
from orchestrator.retention import EVENTS_ALWAYS_KEPT
from orchestrator.status import Kind, condition

from .drift import drift_of, watch_of

Json = dict[str, Any]

EVENTS_SHOWN = EVENTS_ALWAYS_KEPT
_STATUS = ("id", "name", "action", "state", "reason", "started_at", "finished_at")
_RESOURCE = (
    *("stack_id", "type_name", "physical_id", "position", "role", "sizing", "cooldown_until"),
    *("paused_at", "condemned", "external", "drift"),
)


def sequence(root_id: str) -> int:
    return Control.objects.values_list("sequence", flat=True).get(root_id=root_id)


def changes(root_id: str, since: int | None, until: int) -> Json:
    """All that changed after number `since`; with None, a snapshot.

    `until` must be read first. A row may then be newer than it, and is simply sent again.
    """
    rows = Resource.objects.filter(root_id=root_id)
    rows = rows.filter(deleted_at=None) if since is None else rows.filter(sequence__gt=since)
    found = list(rows.values(*_STATUS, *_RESOURCE, "implementation", "deleted_at"))
    if since is not None and _is_forgotten(root_id, since):
        return changes(root_id, None, until)
    events = Event.objects.filter(root_id=root_id, number__gt=since or 0, number__lte=until)
    return {
        "is_snapshot": since is None,
        "sequence": until,
        "resources": [_resource(row) for row in found if not row["deleted_at"]],
        "removed": [row["id"] for row in found if row["deleted_at"]],
        "events": [_event(event) for event in events.order_by("-number")[:EVENTS_SHOWN]][::-1],
        "stack": _stack(Stack.objects.get(id=root_id)),
    }


def stack_list(project_id: str) -> Json:
    stacks = Stack.objects.filter(project_id=project_id, parent=None, deleted_at=None)
    rows = stacks.order_by("-created_at").values(*_STATUS, "description", "health")
    return {"stacks": [_status(row) for row in rows]}


def _is_forgotten(root_id: str, since: int) -> bool:
    """Retention removes the rows of deleted resources that are older than the first event."""
    numbers = Event.objects.filter(root_id=root_id).values_list("number", flat=True)
    return since + 1 < (numbers.order_by("number").first() or 0)


def _stack(stack: Stack) -> Json:
    obstacles = {kind.value: obstacle(stack, kind) for kind in Kind}
    obstacles["rollback"] = obstacles["cancel"] or rollback_obstacle(stack)
    return {
        **_status({name: getattr(stack, name) for name in (*_STATUS, "description", "health")}),
        "is_deleted": stack.deleted_at is not None,
        "obstacles": obstacles,
        "watch": watch_of(stack.id),
        "parameters": masked(stack.parameters),
        "outputs": {
            name: {**masked(output), "is_secret": is_secret(output)}
            for name, output in stack.outputs.items()
        },
    }


def _resource(row: Any) -> Json:
    shown = _status({name: row[name] for name in (*_STATUS, *_RESOURCE)})
    shown["drift"] = drift_of(row)
    kind = implementation(row["implementation"])
    shown["is_nested"] = isinstance(kind, NestedType)
    if isinstance(kind, ScalingPolicy) and row["physical_id"]:
        properties = Resource.objects.values_list("properties", flat=True).get(id=row["id"])
        adjustment = kind.adjustment(properties)
        effect = "Resizes its group" if is_secret(properties) else str(adjustment)
        shown["policy"] = {"effect": effect, "may_shrink": adjustment.may_shrink}
    return shown


def _event(event: Event) -> Json:
    names = ("number", "time", "name", "path", "action", "state", "reason")
    return _status({name: getattr(event, name) for name in names})


def _status(row: Any) -> Json:
    shown = {key: it.isoformat() if isinstance(it, datetime) else it for key, it in row.items()}
    return shown | {"condition": condition(row["action"], row["state"], row.get("drift"))}
