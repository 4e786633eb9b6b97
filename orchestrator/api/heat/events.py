"""A stack's events. They are numbered in the order of their commits, so a marker skips none."""

import re
from typing import Any

from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, TextField, Value, When

from orchestrator.models import Event, Resource, Stack

from .calls import NOTHING_TO_SAY, Call, Json, link, resource_url, timestamp
from .errors import not_found
from .inputs import by_status, count, is_ascending, page, values
from .stacks import usual_reason, within

_STACK_TYPE = "OS::Heat::Stack"
_NUMBER_DIGITS = 12
_COLUMNS = (
    *("number", "time", "stack_id", "resource_id", "shown_name"),
    *("physical_id", "action", "state", "reason"),
)


def index(call: Call, name: str, stack_id: str, resource: str = "") -> Json:
    stack, query = call.stack(name, stack_id, or_deleted=True), call.query
    depth = count(query, "nested_depth") or 0
    wanted = by_status(values(query, "resource_status"), values(query, "resource_action"))
    if names := [resource] if resource else values(query, "resource_name"):
        wanted &= Q(shown_name__in=names)
    if types := values(query, "resource_type"):
        wanted &= Q(type_name__in=types)
    events, sign = _events(stack, depth).filter(wanted), "" if is_ascending(query) else "-"
    if resource and not events.exists():
        raise not_found("Resource", resource, " among the stack's events")
    if "resource_type" in values(query, "sort_keys"):
        ordered = events.order_by(f"{sign}type_name", f"{sign}number")
        by_id = {_id(stack, it.number): it for it in ordered.values_list(*_COLUMNS, named=True)}
        rows = [by_id[it] for it in page(list(by_id), query)]
    else:
        if (marker := _number(stack, query.get("marker", ""))) is not None:
            events = events.filter(Q(number__lt=marker) if sign else Q(number__gt=marker))
        listed = events.order_by(f"{sign}number").values_list(*_COLUMNS, named=True)
        rows = list(listed[: count(query, "limit")])
    stacks = within(stack.id, depth).values_list("id", "name")
    urls = {key: call.url("stacks", each, key) for key, each in stacks}
    root = [link(urls[stack.id], "root_stack")] if depth else []
    return {"events": [_show(stack, row, urls, root) for row in rows]}


def show(call: Call, name: str, stack_id: str, resource: str, event_id: str) -> Json:
    stack = call.stack(name, stack_id, or_deleted=True)
    found = _events(stack, 0).filter(number=_number(stack, event_id), shown_name=resource)
    if (row := found.values_list(*_COLUMNS, "type_name", named=True).first()) is None:
        raise not_found("Event", event_id)
    shown = _show(stack, row, {stack.id: call.url("stacks", stack.name, stack.id)}, [])
    return {"event": shown | {"resource_type": row.type_name, "resource_properties": {}}}


def _events(stack: Stack, depth: int) -> QuerySet[Any]:
    """A nested stack shares its status with the resource that holds it, and so its events too."""
    own = Q(physical_id=stack.id, resource_id=stack.owner_id)
    type_name = Subquery(Resource.objects.filter(id=OuterRef("resource_id")).values("type_name"))
    inside = Q(stack_id__in=within(stack.id, depth).values("id"))
    return Event.objects.filter(own | inside, root_id=stack.root_id).annotate(
        shown_name=Case(When(own, then=Value(stack.name)), default=F("name")),
        type_name=Case(
            When(own, then=Value(_STACK_TYPE)), default=type_name, output_field=TextField()
        ),
    )


def _id(stack: Stack, number: int) -> str:
    """It looks like a UUID, as Heat's do."""
    return f"{stack.root_id[:-_NUMBER_DIGITS]}{number:0{_NUMBER_DIGITS}x}"


def _number(stack: Stack, event_id: str) -> int | None:
    prefix = re.escape(stack.root_id[:-_NUMBER_DIGITS])
    match = re.fullmatch(f"{prefix}([0-9a-f]{{{_NUMBER_DIGITS}}})", event_id)
    return int(match[1], 16) if match else None


def _show(stack: Stack, row: Any, urls: dict[str, str], more_links: list[Json]) -> Json:
    is_own = (row.physical_id, row.resource_id) == (stack.id, stack.owner_id)
    event_id, stack_url = _id(stack, row.number), urls[stack.id if is_own else row.stack_id]
    url = resource_url(stack_url, row.shown_name)
    links = [link(f"{url}/events/{event_id}"), link(url, "resource"), link(stack_url, "stack")]
    usual = usual_reason(row.action, row.state) if is_own else NOTHING_TO_SAY
    return {
        "id": event_id,
        "event_time": timestamp(row.time),
        "resource_name": row.shown_name,
        "logical_resource_id": row.shown_name,
        "physical_resource_id": row.physical_id,
        "resource_status": f"{row.action}_{row.state}",
        "resource_status_reason": row.reason or usual,
        "links": links + more_links,
    }
