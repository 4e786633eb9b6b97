"""Serves the collection of each `RestType` that the sandbox has no code for, a plug-in's too.

The type's declarations give the routes, the defaults and what is refused. Such a collection has no
quota, and its objects affect nothing else unless the service gives it a `Behaviour`.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from orchestrator.json_bodies import Shape
from orchestrator.language.values import MASK
from orchestrator.resources import schema
from orchestrator.resources.base import Phase, ResourceType
from orchestrator.resources.registry import installed_types
from orchestrator.resources.rest import AsyncRestType, InMap, InTags, InText, RestType

from .collection import RecordCollection
from .models import Record, Tenant
from .rest import (
    Answer,
    Behaviour,
    Json,
    Refusal,
    Request,
    Service,
    add_record,
    change_record,
    check_body,
)
from .services import SERVICES

_SHAPES: dict[type, tuple[Shape, ...]] = {
    schema.String: (str,),
    schema.Integer: (int,),
    schema.Number: (int, float),
    schema.Boolean: (bool,),
    schema.List: (list,),
    schema.Map: (dict,),
}
_MARKER_TYPES: dict[type, type] = {InText: str, InTags: list, InMap: dict}
_STEP = 0.25
"""How long a change is pending, as a share of a server's build time."""


class DeclaredCollection:
    """The objects of the types that share one path. The first type describes the API."""

    def __init__(self, kinds: Sequence[RestType]) -> None:
        self.kind = kind = kinds[0]
        self.service = SERVICES[kind.service.replace("_", "-")]
        self._path = re.sub(r"\{\w+\}", "{}", kind.path)
        self._behaviour = self.service.behaviours.get(self._path, Behaviour())
        self._parents = [kind.field_name(it) for it in kind.parents]
        sent = [_sent_properties(it) for it in kinds]
        self.specs = {field: spec for each in sent for field, spec in each.items()}
        """The property behind each field."""
        self._required = {
            field
            for field, spec in self.specs.items()
            if spec.required and not spec.after_create and all(field in it for it in sent)
        }
        noun = kind.envelope or self._path.rpartition("/")[2].removesuffix("s")
        self._title = noun.replace("_", " ")
        missing = f"Could not find {self._title} {{}}."
        self.objects = RecordCollection(
            self._path, kind.envelope, f"{kind.service}:{noun}", missing, self._show, kind.plural
        )

    @property
    def has_own_code(self) -> bool:
        return self.service.handles("POST", self.service.prefix + self._path)

    def add_routes(self, routes: Service) -> None:
        is_async, one = isinstance(self.kind, AsyncRestType), self._path + "/{}"
        for path in {self._path, self._path + self.kind.listing_suffix}:
            routes.route("GET", path)(self._list)
        routes.route("GET", one)(self._read)
        routes.route("POST", self._path, 201, self._body(self._required))(self._create)
        if self.kind.takes_json_patch:
            routes.route("PATCH", one, body=[{"op": str, "path": str}])(self._patch)
        else:
            routes.route(self.kind.update_method, one, body=self._body(set()))(self._update)
        routes.route("DELETE", one, 202 if is_async else 204)(self._delete)
        if self.kind.service == "network" and "tags" in self.kind.properties:
            routes.route("PUT", one + "/tags", body={"tags": [str]})(self._replace_tags)

    def stub(self, tenant: Tenant, name_or_id: str) -> None:
        self.objects.stub(tenant, name_or_id)

    def _list(self, request: Request, *parent_ids: str) -> Answer:
        marker = self.kind.marker
        if marker.filter == "wildcard":  # `find` checks the token itself
            query = {key: it for key, it in request.query.items() if key != marker.field}
            request = replace(request, query=query)
        return self._visible(request).listing(request, **self._under(request, parent_ids))

    def _read(self, request: Request, *ids: str) -> Json:
        return self._visible(request).one(self._find(request, ids))

    def _visible(self, request: Request) -> RecordCollection:
        """The objects as the caller may see them. A reader is shown no secrets."""
        if request.may_change:
            return self.objects
        masks = {key: MASK for key, it in self.specs.items() if isinstance(it, schema.SecretString)}
        return replace(self.objects, show=lambda record: self._show(record) | masks)

    def _create(self, request: Request, *parent_ids: str) -> Json:
        self._check_policy(request)
        fields = self._sent(request) | self._under(request, parent_ids)
        self._store(record := add_record(request.tenant, self.objects.kind, fields), {})
        is_doomed = request.tenant.builds_fail and Phase.FAILED in self.kind.states.values()
        self._settle(request, record, Phase.FAILED if is_doomed else Phase.READY)
        return self.objects.one(record)

    def _update(self, request: Request, *ids: str) -> Json:
        self._check_policy(request)
        record, changes = self._find(request, ids), self._sent(request)
        shown = self._show(record)
        for field, spec in self.specs.items():
            if field in changes and not (spec.in_place or spec.after_create):
                raise Refusal(400, f"Cannot update read-only attribute {field}")
            if spec.only_grows and field in changes and (changes[field] or 0) < (shown[field] or 0):
                raise Refusal(400, f"'{field}' cannot be lowered.")
        record.fields |= changes
        self._store(record, shown)
        self._settle(request, record, Phase.READY)
        return self.objects.one(record)

    def _patch(self, request: Request, *ids: str) -> Json:
        changes = {it["path"].removeprefix("/"): it.get("value") for it in request.body}
        check_body(changes, self._body(set()))
        return self._update(replace(request, body=changes), *ids)

    def _replace_tags(self, request: Request, *ids: str) -> Json:
        change_record(self._find(request, ids), tags := {"tags": sorted({*request.body["tags"]})})
        return tags

    def _delete(self, request: Request, *ids: str) -> None:
        self._check_policy(request)
        self._behaviour.on_delete(record := self._find(request, ids))
        for other in declared_collections():
            for field in other._fields_naming(self.kind):
                users = other.objects.records(request.tenant, **{field: record.uuid})
                if field in other._parents:
                    users.delete()
                elif user := users.first():
                    what = f"The {self._title} {record.uuid} is in use by the {other._title}"
                    raise Refusal(409, f"{what} {user.uuid}.")
        self._settle(request, record, None)

    def _check_policy(self, request: Request) -> None:
        if self.kind.is_admin_only:
            request.require_admin()

    def _fields_naming(self, named: RestType) -> list[str]:
        references = self.kind.references.items()
        return [self.kind.field_name(it) for it, kind in references if kind == named.findable_as]

    def _show(self, record: Record) -> Json:
        return self._stored(record) | self._behaviour.computed(record)

    def _stored(self, record: Record) -> Json:
        kind = self.kind
        usual = {field: _usual(spec) for field, spec in self.specs.items()}
        usual |= dict.fromkeys(("project_id", "tenant_id"), record.tenant_id)
        usual |= {kind.status_field: self._status(Phase.READY)} if kind.states else {}
        usual |= {"tags": []}
        if field := kind.marker.field:
            usual[field] = _MARKER_TYPES[type(kind.marker)]()
        given = {key: it for key, it in record.fields.items() if it is not None}
        own_id = {} if kind.id_field in self.specs else {kind.id_field: record.uuid}
        return usual | {"name": record.name} | given | {"id": record.uuid, **own_id}

    def _status(self, phase: Phase) -> str:
        usual = "PENDING" if phase is Phase.BUSY else "ACTIVE"
        return next((status for status, it in self.kind.states.items() if it is phase), usual)

    def _settle(self, request: Request, record: Record, phase: Phase | None) -> None:
        """End a change in `phase`, after a delay if the type is asynchronous. None deletes."""
        field = self.kind.status_field
        if isinstance(self.kind, AsyncRestType):
            record.fields[field] = self._status(Phase.BUSY)
            record.schedule(request.now, _STEP, phase and {field: self._status(phase)})
        elif phase is None:
            record.delete()

    def _find(self, request: Request, ids: Sequence[str]) -> Record:
        *parent_ids, uuid = ids
        siblings = self.objects.records(request.tenant, **self._under(request, parent_ids))
        key = f"fields__{self.kind.id_field}" if self.kind.id_field in self.specs else "uuid"
        if (record := siblings.filter(**{key: uuid}).first()) is None:
            raise Refusal(404, self.objects.missing.format(uuid))
        return record

    def _under(self, request: Request, parent_ids: Sequence[str]) -> Json:
        """The fields that tie an object to the parents in its path. Refuses if one is missing."""
        if parent_ids:
            parent = self._path[: self._path.rindex("{}") + 2].format(*parent_ids)
            with_declared(self.service).answer("GET", self.service.prefix + parent, request)
        return dict(zip(self._parents, parent_ids, strict=True))

    def _body(self, required: set[str]) -> Shape:
        marker = self.kind.marker
        shape: dict[str, Shape] = {"name?": (str, None), "tags?": ([str], None)}
        if marker.field:
            shape[f"{marker.field}?"] = (
                [str] if isinstance(marker, InTags) else _MARKER_TYPES[type(marker)],
                None,
            )
        for field, spec in self.specs.items():
            known = next((it for base, it in _SHAPES.items() if isinstance(spec, base)), None)
            if known and field in required:
                shape[field] = known
            elif known:
                shape.setdefault(f"{field}?", (*known, None))
        return {self.kind.envelope: shape} if self.kind.envelope else shape

    def _sent(self, request: Request) -> Json:
        fields = request.body[self.kind.envelope] if self.kind.envelope else request.body
        for field, value in fields.items():
            choices = getattr(self.specs.get(field), "choices", ())
            if field in ("id", self.kind.id_field, *self._parents) and field not in self.specs:
                raise Refusal(400, f"Attribute '{field}' is not allowed in a request.")
            if choices and value is not None and value not in choices:
                raise Refusal(400, f"'{field}' must be one of: {', '.join(map(str, choices))}.")
        return dict(fields)

    def _store(self, record: Record, before: Json) -> None:
        """Save the record with defaults in place of nulls, unless it is a duplicate."""

        def key(it: Record) -> list[Any]:
            return [self._stored(it).get(self.kind.field_name(name)) for name in self.kind.unique]

        others = self.objects.records(record.tenant).exclude(id=record.id)
        if (own := key(record)) and None not in own and own in map(key, others):
            same = " and ".join(self.kind.unique)
            raise Refusal(409, f"Another {self._title} has the same {same}.")
        record.fields = self._stored(record)
        self._behaviour.check(record, before)
        change_record(record, record.fields)


def _sent_properties(kind: RestType) -> dict[str, schema.Property]:
    return {
        kind.field_name(name): spec
        for name, spec in kind.properties.items()
        if spec.takes_effect and name not in (*kind.unsent, *kind.parents, "value_specs")
    }


def _usual(spec: schema.Property) -> Any:
    return spec.implied if spec.default is None else spec.default


def declared_collections() -> Sequence[DeclaredCollection]:
    return _collections(tuple(installed_types().values()))


@lru_cache(maxsize=1)
def _collections(installed: Sequence[ResourceType]) -> list[DeclaredCollection]:
    by_path: dict[tuple[str, str], list[RestType]] = {}
    for kind in installed:
        if isinstance(kind, RestType) and kind.service.replace("_", "-") in SERVICES:
            by_path.setdefault((kind.service, kind.path), []).append(kind)
    return [it for it in map(DeclaredCollection, by_path.values()) if not it.has_own_code]


def with_declared(service: Service) -> Service:
    """A copy of the service that also has the routes of its declared collections, after its own."""
    return _extended(service, tuple(declared_collections()))


@lru_cache(maxsize=len(SERVICES))
def _extended(service: Service, collections: Sequence[DeclaredCollection]) -> Service:
    extended = replace(service, routes=list(service.routes))
    for collection in collections:
        if collection.service is service:
            collection.add_routes(extended)
    return extended


def declared_stub(service: str, findable_as: str) -> Callable[[Tenant, str], None] | None:
    for it in declared_collections():
        if (it.kind.service, it.kind.findable_as) == (service, findable_as):
            return it.stub
    return None
