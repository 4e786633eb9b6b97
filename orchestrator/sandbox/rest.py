"""A minimal web framework for the sandbox's services."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.urls.converters import UUIDConverter

from orchestrator.json_bodies import BadBody, Shape, check_shape

from .models import Record, Tenant
from .queries import Row, by_uuid

Json = dict[str, Any]
LONGEST_NAME = 255


@dataclass(frozen=True)
class Headed:
    """An answer that has headers of its own."""

    headers: Mapping[str, str]
    body: Json | list[Json] | bytes | None = None


Answer = Json | list[Json] | Headed | None


@dataclass(frozen=True)
class Request:
    tenant: Tenant
    now: datetime
    query: Mapping[str, list[str]]
    body: Any
    may_change: bool = True
    """False for a reader, who is shown no secrets."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Header names are in lower case."""
    is_admin: bool = False

    def require_admin(self) -> None:
        if not (self.is_admin or self.tenant.assume("an administrator's rights")):
            advice = "On the Sandbox page, tick 'Make up what the template expects'."
            what = f"That takes an administrator of the cloud. {advice}"
            raise Refusal(403, what, "PolicyNotAuthorized")


class Refusal(Exception):
    def __init__(self, status: int, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.status, self.message, self.kind = status, message, kind


class NotSimulated(Refusal):
    """A refusal that a real cloud might not give."""

    def __init__(self, status: int, message: str, kind: str, *, lacks: str) -> None:
        super().__init__(status, message, kind)
        self.lacks = lacks


Handler = TypeVar("Handler", bound=Callable[..., Answer])


@dataclass(frozen=True)
class _Route:
    method: str
    pattern: re.Pattern[str]
    status: int
    body: Shape
    handler: Callable[..., Answer]
    is_polled: bool


@dataclass(frozen=True)
class Behaviour:
    """What a service does with a declared collection, beyond what the type's declarations say."""

    check: Callable[[Record, Json], None] = lambda record, before: None
    """Refuses or completes a created or changed record. `before` is empty in a create."""
    computed: Callable[[Record], Json] = lambda record: {}
    """The fields that are shown but not stored."""
    on_delete: Callable[[Record], None] = lambda record: None
    """Refuses the delete of an object that is in use, or undoes what it did to others."""


@dataclass(eq=False)
class Service:
    prefix: str
    version: Json
    """The version document. Empty if the service has no version discovery."""
    error_body: Callable[[Refusal], Json]
    takes_bytes: bool = False
    """Whether a request's body is left as it came, and not read as JSON."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """The headers to add to every response."""
    routes: list[_Route] = field(default_factory=list)
    behaviours: dict[str, Behaviour] = field(default_factory=dict)
    """For declared collections, by path."""

    def route(
        self,
        method: str,
        path: str,
        status: int = 200,
        body: Shape = None,
        *,
        is_polled: bool = False,
    ) -> Callable[[Handler], Handler]:
        """Register a handler. Each `{}` in the path becomes an argument, and so does `*`, which
        matches the rest of the path.

        The first matching route wins. A handler that reads the body must give its shape as `body`,
        since users can send anything. A handler with `is_polled` runs outside a transaction, so
        it must not write.
        """
        written = re.escape(self.prefix + path).replace(r"\{\}", "([^/]+)").replace(r"\*", "(.+)")
        pattern = re.compile(f"{written}/*", re.DOTALL)

        def register(handler: Handler) -> Handler:
            self.routes.append(_Route(method, pattern, status, body, handler, is_polled))
            return handler

        return register

    def discovery(self, url: str, path: str) -> Json | None:
        """The versions of the service at `url`, if that is what the path asks for."""
        link = {"rel": "self", "href": f"{url}{self.prefix}/"}
        version = {**self.version, "status": "CURRENT", "links": [link]}
        documents: dict[str, Json] = {
            "": {"versions": [version]},
            self.prefix: {"version": version},
        }
        return documents.get(path.rstrip("/")) if self.version else None

    def handles(self, method: str, path: str) -> bool:
        return any(it.method == method and it.pattern.fullmatch(path) for it in self.routes)

    def is_polled(self, method: str, path: str) -> bool:
        polled = (it for it in self.routes if it.is_polled)
        return any(it.method == method and it.pattern.fullmatch(path) for it in polled)

    def answer(self, method: str, path: str, request: Request) -> tuple[int, Answer]:
        for route in self.routes:
            if route.method == method and (match := route.pattern.fullmatch(path)):
                if route.body:
                    check_body(request.body, route.body)
                return route.status, route.handler(request, *match.groups())
        absent = (404, "The resource could not be found.", "HTTPNotFound")
        if method == "GET":  # a client may try any name as an id
            raise Refusal(*absent)
        raise NotSimulated(*absent, lacks=f"the request {method} {path}")


def unpack(answer: Answer) -> Headed:
    return answer if isinstance(answer, Headed) else Headed({}, answer)


def check_body(body: Any, shape: Shape) -> None:
    try:
        check_shape(body, shape)
    except BadBody as fault:
        raise Refusal(400, str(fault), "HTTPBadRequest") from None


def page(items: list[Json], query: Mapping[str, list[str]]) -> list[Json]:
    """Up to `limit` items, from the one after `marker`."""
    if marker := query.get("marker"):
        ids = [item["id"] for item in items]
        if marker[0] not in ids:
            raise Refusal(400, f"marker [{marker[0]}] not found", "HTTPBadRequest")
        items = items[ids.index(marker[0]) + 1 :]
    return items[: limit_in(query) or None]


def limit_in(query: Mapping[str, list[str]]) -> int:
    """The size of a page, or 0 for no limit."""
    if not re.fullmatch("[0-9]{1,10}", limit := query.get("limit", ["0"])[0]):
        raise Refusal(400, "limit must be a whole number, and not negative", "HTTPBadRequest")
    return int(limit)


def after_marker(rows: QuerySet[Row], request: Request) -> QuerySet[Row]:
    """Like `page`, in the database."""
    if not (marker := request.query.get("marker")):
        return rows
    if (last := by_uuid(rows.model, request.tenant, marker[0])) is None:
        raise Refusal(400, f"marker [{marker[0]}] not found", "HTTPBadRequest")
    return rows.filter(pk__gt=last.pk)


def linked(plural: str, path: str, items: list[Json], query: Mapping[str, list[str]]) -> Json:
    """A page's body. A full page has a link to the next, relative to the service's endpoint."""
    if not items or len(items) != limit_in(query):
        return {plural: items}
    following = urlencode({**query, "marker": items[-1]["id"]}, doseq=True)
    return {plural: items, f"{plural}_links": [{"rel": "next", "href": f"{path}?{following}"}]}


def matching(items: list[Json], query: Mapping[str, list[str]]) -> list[Json]:
    """Filter a listing on its own fields. Like a real service, ignore the other filters."""

    def passes(name: str, field: Any, values: list[str]) -> bool:
        if name == "tags":  # `tags=a,b` asks for both
            return all(tag in (field or ()) for it in values for tag in it.split(","))
        return str(field).lower() in map(str.lower, values)

    return [
        item
        for item in items
        if all(passes(name, item[name], values) for name, values in query.items() if name in item)
    ]


def find_record(tenant: Tenant, kind: str, uuid: str, absent: str, status: int = 404) -> Record:
    """Find a record, or refuse with the message `absent`, in which `{}` stands for the id."""
    if (record := by_uuid(Record, tenant, uuid)) is None or record.kind != kind:
        raise Refusal(status, absent.format(uuid))
    return record


def add_record(tenant: Tenant, kind: str, fields: Json) -> Record:
    """Create a record, with a new id unless `fields` has one."""
    record = Record(tenant=tenant, kind=kind, uuid=fields.get("id") or tenant.new_id())
    change_record(record, fields | {"id": record.uuid})
    return record


def change_record(record: Record, changes: Json) -> None:
    if len(name := changes.get("name", record.name) or "") > LONGEST_NAME:
        raise Refusal(400, f"A name may be up to {LONGEST_NAME} characters long.")
    record.name, record.fields = name, record.fields | changes
    record.save()


def known_as(name_or_id: str) -> Json:
    """The name for a stub object, and its id too if the template's text is a UUID."""
    is_id = re.fullmatch(UUIDConverter.regex, name_or_id, re.IGNORECASE)
    return {"name": name_or_id[:LONGEST_NAME], **({"id": name_or_id} if is_id else {})}
