"""Keystone's collections."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from uuid import NAMESPACE_OID, uuid5

from django.db.models import QuerySet

from orchestrator.cloud.shared_names import split_domain
from orchestrator.json_bodies import Shape

from ..models import Record, Tenant
from ..rest import LONGEST_NAME, Json, Refusal, Request, Service, change_record, matching

service = Service(
    "/v3",
    {"id": "v3.14"},
    lambda it: {
        "error": {"code": it.status, "title": HTTPStatus(it.status).phrase, "message": it.message}
    },
)

_REFERENCES = {
    "domain_id": "domain",
    "parent_id": "project",
    "parent_region_id": "region",
    "region_id": "region",
    "service_id": "service",
}
_TEXTS = ("id", "name", "description", "type", "interface", "url", "password", *_REFERENCES)
_FIELDS: dict[str, Shape] = {f"{it}?": (str, None) for it in _TEXTS}
_FIELDS |= {"enabled?": bool, "tags?": [str]}
_ENABLED: Json = {"enabled": True}
_IN_DOMAIN: Json = {"domain_id": "default"}


@dataclass(frozen=True)
class Collection:
    noun: str
    usual: Json = field(default_factory=dict)
    required: tuple[str, ...] = ("name",)
    unique: tuple[str, ...] = ("name", "domain_id")

    def records(self, tenant: Tenant) -> QuerySet[Record]:
        return tenant.records.filter(kind=f"identity:{self.noun}")

    def all(self, tenant: Tenant) -> list[Json]:
        """A stored object hides a given one that it would clash with."""
        stored = [it.fields for it in self.records(tenant)]
        taken = list(map(self._key, stored))
        return [it for it in self._given(tenant) if self._key(it) not in taken] + stored

    def find(self, tenant: Tenant, object_id: str, status: int = 404) -> Json:
        if found := next((it for it in self.all(tenant) if it["id"] == object_id), None):
            return found
        raise Refusal(status, f"Could not find {self.noun}: {object_id}.")

    def add(self, tenant: Tenant, fields: Json) -> Json:
        record = Record(tenant=tenant, kind=f"identity:{self.noun}", uuid=tenant.new_id())
        fields = {"id": record.uuid.replace("-", ""), **self.usual, **fields}
        if self.noun == "project":
            fields["parent_id"] = fields.get("parent_id") or fields["domain_id"]
        return self._store(record, fields)

    def stub(self, tenant: Tenant, written: str) -> None:
        name, domain = split_domain(written)
        fields = dict.fromkeys(self.required, "assumed") | {"name": name[:LONGEST_NAME]}
        if domain:
            known = (it for it in DOMAINS.all(tenant) if domain in (it["id"], it["name"]))
            found = next(known, None) or DOMAINS.add(tenant, {"name": domain[:LONGEST_NAME]})
            fields["domain_id"] = found["id"]
        is_id = self.noun == "region" or re.fullmatch("[0-9a-f]{32}", name)
        self.add(tenant, fields | {"id": name} if is_id else fields)

    def serve(self) -> None:
        path = f"/{self.noun}s"
        body: Shape = {self.noun: _FIELDS}
        service.route("GET", path)(self._list)
        service.route("GET", path + "/{}")(self._show)
        service.route("POST", path, 201, body)(self._create)
        service.route("PATCH", path + "/{}", body=body)(self._update)
        service.route("DELETE", path + "/{}", 204)(self._delete)

    def _given(self, tenant: Tenant) -> list[Json]:
        return [self.usual | it for it in _given_objects(tenant).get(self.noun, ())]

    def _key(self, fields: Json) -> list[object]:
        return [fields.get(it) for it in self.unique]

    def _list(self, request: Request) -> Json:
        # Like Keystone, list a domain's own roles only for who names that domain.
        query = {"domain_id": ["None"]} if self.noun == "role" else {}
        return {f"{self.noun}s": matching(self.all(request.tenant), query | {**request.query})}

    def _show(self, request: Request, object_id: str) -> Json:
        return {self.noun: self.find(request.tenant, object_id)}

    def _create(self, request: Request) -> Json:
        request.require_admin()
        fields = {key: it for key, it in request.body[self.noun].items() if it is not None}
        if self.noun != "region":
            fields.pop("id", None)
        return {self.noun: self.add(request.tenant, fields)}

    def _update(self, request: Request, object_id: str) -> Json:
        record, changes = self._record(request, object_id), request.body[self.noun]
        for name in changes.keys() & {"id", "domain_id", "parent_id"}:
            if changes[name] != record.fields.get(name):
                raise Refusal(400, f"Cannot change the {name} of a {self.noun}.")
        return {self.noun: self._store(record, record.fields | changes)}

    def _delete(self, request: Request, object_id: str) -> None:
        record = self._record(request, object_id)
        if self.noun == "domain" and record.fields["enabled"]:
            raise Refusal(403, "Cannot delete a domain that is enabled, please disable it first.")
        for noun, name in (("project", "parent_id"), ("endpoint", "region_id")):
            users = COLLECTIONS[noun].records(request.tenant).filter(**_having(name, object_id))
            if self.noun == _REFERENCES[name] and (user := users.first()):
                raise Refusal(403, f"The {self.noun} is in use by the {noun} {user.fields['id']}.")
        _delete_with_contents(record)

    def _record(self, request: Request, object_id: str) -> Record:
        request.require_admin()
        self.find(request.tenant, object_id)
        if record := self.records(request.tenant).filter(**_having("id", object_id)).first():
            return record
        raise Refusal(
            403, f"The {self.noun} {object_id} is part of the sandbox, and stays as it is."
        )

    def _store(self, record: Record, fields: Json) -> Json:
        tenant = record.tenant
        if missing := next((it for it in self.required if not fields.get(it)), None):
            raise Refusal(400, f"'{missing}' is a required property.")
        for name, noun in _REFERENCES.items():
            if fields.get(name) and (name, fields[name]) != ("parent_id", fields.get("domain_id")):
                COLLECTIONS[noun].find(tenant, fields[name], status=400)
        key, others = self._key(fields), self.records(tenant).exclude(id=record.id)
        is_given = key in map(self._key, self._given(tenant))
        if (key and key in (self._key(it.fields) for it in others)) or (
            is_given and not tenant.assume(f"no {self.noun} '{key[0]}' yet")
        ):
            raise Refusal(409, f"Duplicate entry: another {self.noun} has that {self.unique[0]}.")
        change_record(record, {key: it for key, it in fields.items() if key != "password"})
        return dict(record.fields)


COLLECTIONS = {
    it.noun: it
    for it in (
        Collection("domain", _ENABLED),
        Collection("project", {**_ENABLED, **_IN_DOMAIN, "is_domain": False, "tags": []}),
        Collection("user", {**_ENABLED, **_IN_DOMAIN, "password_expires_at": None}),
        Collection("group", _IN_DOMAIN),
        Collection("role", {"domain_id": None}),
        Collection("region", {"parent_region_id": None}, (), ("id",)),
        Collection("service", _ENABLED, ("type",), ()),
        Collection("endpoint", {**_ENABLED, "region_id": None}, ("service_id", "url"), ()),
    )
}
DOMAINS, PROJECTS = COLLECTIONS["domain"], COLLECTIONS["project"]
STUBS: Mapping[str, Callable[[Tenant, str], None]] = {
    noun: it.stub for noun, it in COLLECTIONS.items() if noun != "endpoint"
}
for collection in COLLECTIONS.values():
    collection.serve()


def _given_objects(tenant: Tenant) -> Mapping[str, list[Json]]:
    """What every Keystone starts with, and the sandbox's own project."""
    roles = ("admin", "manager", "member", "reader", "service")
    return {
        "domain": [{"id": "default", "name": "Default"}],
        "project": [{"id": tenant.id, "name": tenant.id, "parent_id": "default"}],
        "role": [{"id": uuid5(NAMESPACE_OID, it).hex, "name": it} for it in roles],
        "region": [{"id": "RegionOne"}],
    }


def _having(name: str, value: str) -> Json:
    return {f"fields__{name}": value}


def _delete_with_contents(record: Record) -> None:
    """Also delete what is inside it, and its grants and quotas."""
    noun, records = record.kind.removeprefix("identity:"), record.tenant.records
    record.delete()
    for name in {f"{noun}_id", f"parent_{noun}_id"}:
        inside = records.filter(kind__startswith="identity:", **_having(name, record.fields["id"]))
        for each in inside:
            _delete_with_contents(each)
