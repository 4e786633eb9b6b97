"""A stack's resources: reading them, signalling them, and marking them unhealthy."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.http import HttpResponse

from orchestrator import commands
from orchestrator.datatypes.status import Action, Role, State
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.loading import load_branch
from orchestrator.engine.state.software_configs import site_of
from orchestrator.language.problems import Unacceptable
from orchestrator.models import Resource, Stack
from orchestrator.models.statements import Prepared
from orchestrator.resources.base import ResourceType
from orchestrator.resources.configs import Config

from ..signals import deliver, read_report
from .calls import DEFAULT_REASON, Call, Json, link, long_list, resource_url, timestamp
from .errors import Fault, bad_request, not_found
from .inputs import by_status, count, flag, values
from .stacks import within

_FILTERS = {"name": "name", "id": "id", "physical_resource_id": "physical_id"}
_QUERY_KEYS = (*_FILTERS, "type", "status", "action", "nested_depth", "with_detail")
_COLUMNS = (
    *("id", "stack_id", "name", "type_name", "physical_id", "role", "paused_at", "uses"),
    *("action", "state", "reason", "created_at", "started_at", "finished_at"),
)


def index(call: Call, name: str, stack_id: str) -> Json | HttpResponse:
    stack, query = call.stack(name, stack_id, or_deleted=True), call.query
    if unknown := [key for key in query if key not in _QUERY_KEYS]:
        advice = f"Choose from: {', '.join(_QUERY_KEYS)}."
        raise bad_request(f"Invalid filter parameters {unknown}. {advice}")
    depth = count(query, "nested_depth") or 0
    listing = _Listing(call, stack, depth)
    rows = [row for group in listing.by_name.values() for row in _rows_to_show(group)]
    wanted = by_status(values(query, "status"), values(query, "action"))
    filters = {f"{it}__in": given for key, it in _FILTERS.items() if (given := values(query, key))}
    if wanted or filters:
        matching = set(listing.stored.filter(wanted, **filters).values_list("id", flat=True))
        rows = [row for row in rows if row.id in matching]
    if types := values(query, "type"):
        rows = [row for row in rows if any(part in row.type_name for part in types)]
    if not flag(query, "with_detail"):
        return long_list("resources", [listing.show(row, None) for row in rows])
    graph = _branch(call, stack, listing.stored, stack.id)
    return {"resources": [listing.show(row, graph) for row in rows]}


def show(call: Call, name: str, stack_id: str, resource: str) -> Json:
    stack = call.stack(name, stack_id)
    listing = _Listing(call, stack, 0, around=resource)
    if not (rows := listing.by_name.get((stack.id, resource))):
        raise _no_such(resource, stack)
    row = _rows_to_show(rows)[0]
    graph = _branch(call, stack, listing.stored.filter(id=row.id), row.physical_id)
    return {"resource": listing.show(row, graph, values(call.query, "with_attr"))}


def metadata(call: Call, name: str, stack_id: str, resource: str) -> Json:
    return {"metadata": call.shown(_find(call.stack(name, stack_id), resource)[0].metadata)}


def signal(call: Call, name: str, stack_id: str, resource: str) -> Json | None:
    rows, report = _find(call.stack(name, stack_id), resource), read_report(call.request)
    if "unset_hook" in report:
        commands.clear_hook(call.runtime, rows[0], str(report["unset_hook"]), by=call.author)
    elif flag(report, "rotate_webhook"):
        return {"alarm_url": commands.rotate_webhook(call.runtime, _current(rows), by=call.author)}
    else:
        deliver(
            call.runtime,
            rows[0] if rows[0].state != State.FAILED else _current(rows),
            report,
            call.author,
        )
    return None


def mark(call: Call, name: str, stack_id: str, resource: str) -> None:
    stack = call.stack(name, stack_id)
    body = call.body({"mark_unhealthy": (bool, str), "resource_status_reason?": (str, None)})
    if body.keys() - {"mark_unhealthy", "resource_status_reason"}:
        raise bad_request("Send only 'mark_unhealthy' and 'resource_status_reason'.")
    # Aodh knows a member only by its server's id.
    live = stack.resources.filter(deleted_at=None, role=Role.CURRENT)
    row = live.filter(name=resource).first() or live.filter(physical_id=resource).first()
    if row is None:
        raise _no_such(resource, stack)
    unhealthy, reason = flag(body, "mark_unhealthy"), body.get("resource_status_reason") or ""
    commands.mark_resource(call.runtime, row, by=call.author, unhealthy=unhealthy, reason=reason)


def _live(stack_id: str, depth: int) -> QuerySet[Resource]:
    return Resource.objects.filter(stack__in=within(stack_id, depth), deleted_at=None)


def _columns_of(rows: QuerySet[Resource]) -> QuerySet[Any]:
    return rows.order_by("position").values_list(*_COLUMNS, named=True)


def _stacks_of(rows: QuerySet[Resource], stack_id: str, root_id: str) -> QuerySet[Any]:
    """The listed stack, and the nested stacks that these resources hold."""
    named = Q(id=stack_id) | Q(id__in=rows.values("physical_id"))
    return Stack.objects.filter(named, root_id=root_id).values_list("id", "name", "owner_id")


@Prepared
def _rows(stack_id: str, *, depth: int) -> QuerySet[Any]:
    return _columns_of(_live(stack_id, depth))


@Prepared
def _stacks(stack_id: str, root_id: str, *, depth: int) -> QuerySet[Any]:
    return _stacks_of(_live(stack_id, depth), stack_id, root_id)


@Prepared
def _named(stack_id: str, name: str) -> QuerySet[Resource]:
    return Resource.objects.filter(stack_id=stack_id, name=name, deleted_at=None)


class _Listing:
    """A stack's undeleted resources down to some depth, read in few queries with no decryption."""

    def __init__(self, call: Call, stack: Stack, depth: int, around: str | None = None) -> None:
        """With `around`, read only the resources of that name and those that may use them."""
        self._call, self._stack, self._depth = (
            call,
            stack,
            min(depth, settings.HEARTH_LIMITS.nesting),
        )
        if around is None:
            rows = _rows(stack.id, depth=self._depth)
            stacks = _stacks(stack.id, stack.root_id, depth=self._depth)
        else:
            some = self.stored.filter(Q(name=around) | ~Q(uses=[]))
            rows, stacks = list(_columns_of(some)), list(_stacks_of(some, stack.id, stack.root_id))
        self._urls = {key: call.url("stacks", name, key) for key, name, _ in stacks}
        self._nested = {owner: key for key, _, owner in stacks}
        names = {row.id: row.name for row in rows}
        if stack.parent_id:
            names |= Resource.objects.filter(id=stack.owner_id).values_list("id", "name")
        self._parents = {key: names.get(owner) for key, _, owner in stacks}
        self.by_name: dict[tuple[str, str], list[Any]] = defaultdict(list)
        self._users: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for row in rows:
            self.by_name[row.stack_id, row.name].append(row)
            for used in row.uses if row.role != Role.RETIRED else ():
                self._users[row.stack_id, names.get(used, "")][row.name] = None

    @property
    def stored(self) -> QuerySet[Resource]:
        return _live(self._stack.id, self._depth)

    def show(self, row: Any, graph: Graph | None, more_attributes: Iterable[str] = ()) -> Json:
        stack_url = self._urls[row.stack_id]
        links = [link(resource_url(stack_url, row.name)), link(stack_url, "stack")]
        if nested := self._nested.get(row.id):
            links.append(link(self._urls[nested], "nested"))
        is_remarkable = row.reason or row.action == Action.INIT
        shown = {
            "resource_name": row.name,
            "logical_resource_id": row.name,
            "physical_resource_id": row.physical_id,
            "resource_type": row.type_name,
            "resource_status": f"{row.action}_{row.state}",
            "resource_status_reason": row.reason if is_remarkable else DEFAULT_REASON,
            "creation_time": timestamp(row.created_at),
            "updated_time": timestamp(row.finished_at or row.started_at),
            "required_by": list(self._users.get((row.stack_id, row.name), ())),
            "links": links,
        }
        if parent := self._parents[row.stack_id]:
            shown["parent_resource"] = parent
        if graph:
            attributes = _attributes(self._call, graph, row.id, more_attributes)
            shown |= {"description": "", "attributes": self._call.shown(attributes)}
        return shown


def _branch(call: Call, stack: Stack, rows: QuerySet[Resource], below: str) -> Graph:
    """Load a partial graph: these rows, and everything inside the stack whose id is `below`."""
    inside = (
        within(below, settings.HEARTH_LIMITS.nesting).filter(root_id=stack.root_id).values("id")
    )
    return load_branch(
        Stack.objects.filter(Q(id__in=(stack.id, stack.root_id)) | Q(id__in=inside)),
        Resource.objects.filter(Q(id__in=rows.values("id")) | Q(stack__in=inside), deleted_at=None),
        site_of(stack.project, call.runtime, finds=ResourceType),
    )


def _rows_to_show(rows: list[Any]) -> list[Any]:
    """Of the rows that share a name, the one Heat would show, then any whose delete failed."""

    if len(rows) == 1:
        return rows

    def rank(row: Any) -> tuple[bool, bool, bool]:
        has_begun = row.role == Role.INCOMING and row.action != Action.INIT
        return bool(row.paused_at), has_begun, row.role == Role.CURRENT

    first, *rest = sorted(rows, key=rank, reverse=True)
    return [first, *(it for it in rest if (it.action, it.state) == (Action.DELETE, State.FAILED))]


def _find(stack: Stack, name: str) -> list[Resource]:
    if not (rows := _named(stack.id, name)):
        raise _no_such(name, stack)
    first = _rows_to_show(rows)[0]
    return sorted(rows, key=lambda row: row is not first)


def find_current(stack: Stack, name: str) -> Resource:
    return _current(_find(stack, name))


def _current(rows: list[Resource]) -> Resource:
    return next((row for row in rows if row.role == Role.CURRENT), rows[0])


def _no_such(name: str, stack: Stack) -> Fault:
    return not_found("Resource", name, f" in Stack {stack.name}")


def _attributes(call: Call, graph: Graph, row_id: str, more: Iterable[str]) -> Json:
    if (row := graph.resources.get(row_id)) is None:  # it was deleted just now
        return {}
    if isinstance(row.type, Config) and not call.caller.may_change:
        return {}
    me = graph.instance(row)

    def read(name: str) -> Any:
        with suppress(Unacceptable):
            return me.attribute(name) if row.physical_id else None

    details = read("show") if row.is_in_cloud else None
    named = {name: read(name) for name in (*me.type.attribute_names(me), *more)}
    return named | (details if isinstance(details, dict) else {})
