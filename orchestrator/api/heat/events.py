"""A stack's events. They are numbered in the order of their commits, so a marker skips none.

A nested stack shares its status with the resource that holds it. So one stored event is two of
Heat's: the resource's, and then the nested stack's own.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.conf import settings
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpResponse

from orchestrator.datatypes.status import MAKING, State
from orchestrator.language.values import masked, taint
from orchestrator.models import Event, Resource
from orchestrator.models.stacks import sequence_of
from orchestrator.models.statements import Prepared

from .calls import DEFAULT_REASON, Call, Json, link, long_list, resource_url, timestamp
from .errors import not_found
from .inputs import by_status, count, is_ascending, values
from .reasons import stack_reason
from .stacks import within

_STACK_TYPE = "OS::Heat::Stack"
_SERIAL_DIGITS = 12
_FEW_ROWS, _MANY_ROWS = 20, 2000
"""How many events one query reads. A client that asks for few is usually polling for the newest."""
_COLUMNS = (
    *("number", "time", "stack_id", "resource_id", "name", "type_name"),
    *("physical_id", "action", "state", "reason", "detail"),
)


@dataclass(slots=True)
class _Entry:
    row: Any
    stack_id: str
    name: str
    is_of_a_stack: bool

    @property
    def serial(self) -> int:
        return 2 * int(self.row.number) + self.is_of_a_stack

    @property
    def type_name(self) -> str:
        return _STACK_TYPE if self.is_of_a_stack else str(self.row.type_name)


def index(call: Call, name: str, stack_id: str, resource: str = "") -> HttpResponse:
    query = call.query
    history = _History(call, name, stack_id, depth=count(query, "nested_depth") or 0)
    names = [resource] if resource else values(query, "resource_name")
    types, marker = values(query, "resource_type"), history.serial_of(query.get("marker", ""))
    wanted = by_status(values(query, "resource_status"), values(query, "resource_action"))
    rising, limit = is_ascending(query), count(query, "limit")

    def matching(rule: Q, start: int | None = None) -> Iterator[_Entry]:
        for entry in history.entries(rule, rising=rising, start=start, limit=limit):
            if (not names or entry.name in names) and (not types or entry.type_name in types):
                yield entry

    if resource and next(matching(Q()), None) is None and not history.has_expired_events(resource):
        raise not_found("Resource", resource, " among the stack's events")
    if "resource_type" in values(query, "sort_keys"):
        ordered = sorted(matching(wanted), key=lambda it: it.type_name, reverse=not rising)
        start = next((n + 1 for n, it in enumerate(ordered) if it.serial == marker), 0)
        found = iter(ordered[start:])
    elif marker is None:
        found = matching(wanted)
    else:
        found = (
            it for it in matching(wanted, marker // 2) if _is_beyond(it.serial, marker, rising)
        )
    return long_list("events", [history.show(entry) for entry in islice(found, limit)])


def show(call: Call, name: str, stack_id: str, resource: str, event_id: str) -> Json:
    history = _History(call, name, stack_id, depth=0)
    serial = history.serial_of(event_id) or 0
    for entry in islice(history.entries(Q(), rising=True, start=serial // 2, limit=2), 2):
        if (entry.serial, entry.name) == (serial, resource):
            properties = history.properties_at(entry) if call.caller.may_change else {}
            details = {"resource_type": entry.type_name, "resource_properties": properties}
            return {"event": history.show(entry) | details}
    raise not_found("Event", event_id)


def _is_beyond(serial: int, marker: int, rising: bool) -> bool:
    return serial > marker if rising else serial < marker


def _events(
    root_id: str, stack_id: str, first: int, last: int, *, depth: int, rising: bool
) -> QuerySet[Any]:
    """The events numbered from `first` to `last` of a stack and its nested stacks."""
    type_name = Resource.objects.filter(id=OuterRef("resource_id")).values("type_name")
    inside = Q(stack_id__in=within(stack_id, depth)) | Q(physical_id=stack_id)
    rows: QuerySet[Any] = Event.objects.annotate(type_name=Subquery(type_name))
    rows = rows.filter(inside, root_id=root_id, number__gte=first, number__lte=last)
    return rows.order_by("number" if rising else "-number").values_list(*_COLUMNS, named=True)


@Prepared
def _first_events(*where: Any, size: int, **shape: Any) -> QuerySet[Any]:
    return _events(*where, **shape)[:size]


@Prepared
def _listed(stack_id: str, *, depth: int) -> QuerySet[Any]:
    return within(stack_id, depth).values_list("id", "name", "owner_id")


class _History:
    """The events of one stack and of its nested stacks, down to a given depth."""

    def __init__(self, call: Call, name: str, stack_id: str, depth: int) -> None:
        self._depth = min(depth, settings.HEARTH_LIMITS.nesting)
        self._stack = call.stack(name, stack_id, or_deleted=True)
        self._prefix = self._stack.root_id[:-_SERIAL_DIGITS]
        # Read the sequence number first: a later event might belong to a stack that is not listed.
        self._last = sequence_of.one(self._stack.root_id)
        listed = _listed(stack_id, depth=self._depth)
        self._urls = {key: call.url("stacks", each, key) for key, each, _ in listed}
        self._names = {key: each for key, each, _ in listed}
        self._owners = {key: owner for key, _, owner in listed}

    def serial_of(self, event_id: str) -> int | None:
        match = re.fullmatch(f"{self._prefix}([0-9a-f]{{{_SERIAL_DIGITS}}})", event_id)
        return int(match[1], 16) if match else None

    def has_expired_events(self, resource: str) -> bool:
        """Whether the resource exists while retention may have deleted all of its events."""
        standing = self._stack.resources.filter(name=resource, deleted_at=None)
        first = Event.objects.filter(root_id=self._stack.root_id, number=1)
        return standing.exists() and not first.exists()

    def properties_at(self, entry: _Entry) -> Json:
        """The properties that the resource had at this event, with secrets masked."""
        if entry.is_of_a_stack:
            return {}
        root_id, row = self._stack.root_id, entry.row
        later = Event.objects.filter(
            root_id=root_id, resource_id=row.resource_id, number__gt=row.number
        )
        changes = later.exclude(former_properties=None).order_by("number")
        former = changes.values_list("former_properties", flat=True).first()
        stored = Resource.objects.filter(id=row.resource_id).values_list("properties", flat=True)
        now = stored.first() or {}
        # A value that has been hidden since must not show in an older event.
        return dict(masked(now if former is None else taint(former, [now])))

    def entries(
        self, wanted: Q, *, rising: bool, start: int | None = None, limit: int | None = None
    ) -> Iterator[_Entry]:
        """Yield the entries from the event numbered `start`. `limit` is only a hint."""
        size = _FEW_ROWS if limit and limit <= _FEW_ROWS else _MANY_ROWS
        for row in self._rows(wanted, rising, start, size):
            both = []
            if row.resource_id and row.stack_id in self._names:
                both.append(_Entry(row, row.stack_id, row.name, is_of_a_stack=False))
            if self._owners.get(row.physical_id) == row.resource_id:
                name = self._names[row.physical_id]
                both.append(_Entry(row, row.physical_id, name, is_of_a_stack=True))
            yield from both if rising else reversed(both)

    def _rows(self, wanted: Q, rising: bool, start: int | None, size: int) -> Iterator[Any]:
        first, last = 0, self._last
        if start is not None:
            first, last = (start, last) if rising else (first, min(start, last))
        shape: dict[str, Any] = {"depth": self._depth, "rising": rising}
        while first <= last:
            where = self._stack.root_id, self._stack.id, first, last
            if wanted:
                rows = list(_events(*where, **shape).filter(wanted)[:size])
            else:
                rows = _first_events(*where, size=size, **shape)
            yield from rows
            if len(rows) < size:
                return
            number, size = rows[-1].number, _MANY_ROWS
            first, last = (number + 1, last) if rising else (first, number - 1)

    def show(self, entry: _Entry) -> Json:
        row = entry.row
        event_id = f"{self._prefix}{entry.serial:0{_SERIAL_DIGITS}x}"  # like a UUID, as Heat's are
        stack_url = self._urls[entry.stack_id]
        url = resource_url(stack_url, entry.name)
        links = [link(f"{url}/events/{event_id}"), link(url, "resource"), link(stack_url, "stack")]
        if self._depth:
            links.append(link(self._urls[self._stack.id], "root_stack"))
        physical_id = row.physical_id
        if row.action in MAKING and row.state == State.IN_PROGRESS and not entry.is_of_a_stack:
            # At this point Heat reports a nested stack's name instead of its id, and its client
            # builds paths from that.
            physical_id = self._names.get(physical_id, physical_id)
        reason = row.reason or DEFAULT_REASON
        if entry.is_of_a_stack:
            reason = stack_reason(row.action, row.state, row.reason, row.detail)
        return {
            "id": event_id,
            "event_time": timestamp(row.time),
            "resource_name": entry.name,
            "logical_resource_id": entry.name,
            "physical_resource_id": physical_id,
            "resource_status": f"{row.action}_{row.state}",
            "resource_status_reason": reason,
            "links": links,
        }
