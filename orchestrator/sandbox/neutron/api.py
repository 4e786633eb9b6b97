"""What all of Neutron's collections share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from django.db.models import Q, QuerySet

from orchestrator.json_bodies import Shape

from ..models import NeutronObject, Record, Tenant
from ..quota_sets import require_own, serve_quotas
from ..rest import Json, Refusal, Request, Service, after_marker, limit_in, linked, matching

T = TypeVar("T", bound=NeutronObject)

LONGEST_TEXT = 255
TEXT_OR_NULL = (str, None)
_EXTENSIONS = (
    *("address-scope", "allowed-address-pairs", "binding", "dhcp_agent_scheduler", "external-net"),
    *("extraroute", "extraroute-atomic", "l3_agent_scheduler", "port-security", "qos", "router"),
    *("security-group", "segment", "standard-attr-description", "standard-attr-tag"),
    *("quota_details", "floating-ip-port-forwarding", "qos-pps-minimum", "rbac-policies"),
    *("subnet_allocation", "trunk", "vpnaas"),
)

service = Service(
    "/v2.0",
    {"id": "v2.0"},
    lambda refusal: {
        "NeutronError": {"type": refusal.kind, "message": refusal.message, "detail": ""}
    },
)

serve_quotas(
    service,
    "/quotas",
    "quota",
    {
        "network": "max_networks",
        "port": "max_ports",
        "router": "max_routers",
        "floatingip": "max_floating_ips",
        "security_group": "max_security_groups",
    },
    {"subnet": 100, "security_group_rule": 100, "subnetpool": -1, "rbac_policy": 10},
)


_collections: list["Collection[Any]"] = []


@service.route("GET", "/quotas/{}/details")
def show_quota_details(request: Request, project_id: str) -> Json:
    require_own(request, project_id)
    tenant = request.tenant
    return {
        "quota": {
            it.noun: {"limit": it.quota(tenant), "used": it.count(tenant), "reserved": 0}
            for it in _collections
        }
    }


@service.route("GET", "/extensions")
def list_extensions(request: Request) -> Json:
    return {"extensions": [{"alias": it, "name": it, "description": ""} for it in _EXTENSIONS]}


def invalid(name: str, reason: str) -> Refusal:
    return Refusal(400, f"Invalid input for {name}. Reason: {reason}.", "HTTPBadRequest")


def invalid_input(reason: str) -> Refusal:
    return Refusal(400, f"Invalid input for operation: {reason}.", "InvalidInput")


def bad_request(noun: str, reason: str) -> Refusal:
    return Refusal(400, f"Bad {noun} request: {reason}.", "BadRequest")


def require_admin(tenant: Tenant, rule: str) -> None:
    if not tenant.assume("an administrator's rights"):
        raise Refusal(403, f"{rule} is disallowed by policy", "PolicyNotAuthorized")


def declared(tenant: Tenant, noun: str, **fields: object) -> QuerySet[Record]:
    """The objects of one of Neutron's declared collections that have these values."""
    having = {f"fields__{key}": it for key, it in fields.items()}
    return tenant.records.filter(kind=f"network:{noun}", **having)


def _filtered(items: list[Json], query: Mapping[str, list[str]]) -> list[Json]:
    """Filter a listing, including by `fixed_ips=subnet_id=ID`."""
    plain = dict(query)
    parts = set(plain.pop("fixed_ips", ()))

    def address_parts(item: Json) -> set[str]:
        addresses = item.get("fixed_ips", ())
        return {f"{key}={value}" for address in addresses for key, value in address.items()}

    return [it for it in matching(items, plain) if parts <= address_parts(it)]


def _with_ids(tenant: Tenant, ids: list[str]) -> Q:
    return Q(tenant=tenant, uuid__in=ids)


@dataclass(frozen=True)
class Collection(Generic[T]):
    """A Neutron collection that can be read, tagged and deleted. Its decorators add the rest."""

    noun: str
    rows: QuerySet[T]
    computed: Callable[[T], Json]
    quota: Callable[[Tenant], int]
    options: Json = field(default_factory=dict)
    """The fields that are kept as they are given, with their defaults."""
    changeable: Mapping[str, Shape] = field(default_factory=dict)
    """The shapes of other updatable fields, and of options whose default does not show theirs."""
    fixed: Mapping[str, Shape] = field(default_factory=dict)
    """The fields that only a create accepts."""
    for_admins: Sequence[str] = ()
    """The fields that only an administrator may set."""
    filters: Mapping[str, Callable[[Tenant, list[str]], Q]] = field(default_factory=dict)
    """For a listing's filter, the tenant's rows that may match. It spares reading every row."""

    _before_delete: list[Callable[[T], None]] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        _collections.append(self)

        @service.route("GET", self.path)
        def list_all(request: Request) -> Json:
            wanted = [
                select(request.tenant, [*values, *map(str.lower, values)])
                for name, select in {"id": _with_ids, **self.filters}.items()
                if all(values := request.query.get(name, [""]))
            ]
            # Given the tenant as well, SQLite would go through all its rows.
            rows = self.rows.filter(*wanted or [Q(tenant=request.tenant)])
            rows, limit = after_marker(rows, request), limit_in(request.query)
            if limit and request.query.keys() <= {"limit", "marker"}:
                rows = rows[:limit]
            shown = _filtered(list(map(self.show, rows)), request.query)
            return linked(f"{self.noun}s", self.path, shown[: limit or None], request.query)

        @service.route("GET", self.path + "/{}")
        def show_one(request: Request, uuid: str) -> Json:
            return {self.noun: self.show(self.find(request.tenant, uuid))}

        @service.route("DELETE", self.path + "/{}", 204)
        def delete(request: Request, uuid: str) -> None:
            row = self.find(request.tenant, uuid)
            for check in self._before_delete:
                check(row)
            row.delete()

        @service.route("PUT", self.path + "/{}/tags", body={"tags": [str]})
        def replace_tags(request: Request, uuid: str) -> Json:
            tags = {"tags": sorted(set(request.body["tags"]))}
            self.store(self.find(request.tenant, uuid), tags)
            return tags

    @property
    def path(self) -> str:
        return f"/{self.noun.replace('_', '-')}s"

    def find(self, tenant: Tenant, uuid: str) -> T:
        if (
            row := self.rows.filter(tenant=tenant, uuid=uuid).prefetch_related(None).first()
        ) is None:
            kind = self.rows.model.__name__
            raise Refusal(404, f"{kind} {uuid} could not be found.", f"{kind}NotFound")
        return row

    def show(self, row: T) -> Json:
        owner = {"tenant_id": row.tenant_id, "project_id": row.tenant_id}
        kept = {"description": "", "tags": [], **owner, **self.options, **row.options}
        return {**kept, "id": row.uuid, "name": row.name, **self.computed(row)}

    def option(self, row: T, name: str) -> Any:
        return row.options.get(name, self.options[name])

    def count(self, tenant: Tenant) -> int:
        return self.rows.filter(tenant=tenant).count()

    def add(self, tenant: Tenant, fields: Json, **columns: Any) -> T:
        wanted = self.count(tenant) + 1
        if tenant.is_over_quota(wanted, self.quota(tenant), f"{self.noun.replace('_', ' ')}s"):
            raise Refusal(409, f"Quota exceeded for resources: ['{self.noun}'].", "OverQuota")
        row = self.rows.model(**{"tenant": tenant, "uuid": tenant.new_id(), **columns})
        self.store(row, fields)
        return row

    def store(self, row: T, fields: Json) -> None:
        read = {it.removesuffix("?") for it in ("name", *self.changeable, *self.fixed)}
        row.name = fields.get("name", row.name)
        row.options |= {it: fields[it] for it in fields if it in self.options or it not in read}
        row.save()

    def creates(self, make: Callable[[Tenant, Json], T]) -> Callable[[Tenant, Json], T]:
        shape, plural = {**self._shape, **self.fixed}, f"{self.noun}s"

        def make_one(tenant: Tenant, fields: Json) -> Json:
            self._admit(tenant, "create", fields, shape)
            return self.show(make(tenant, fields))

        @service.route("POST", self.path, 201, {f"{self.noun}?": shape, f"{plural}?": [shape]})
        def create(request: Request) -> Json:
            if self.noun in request.body:
                return {self.noun: make_one(request.tenant, request.body[self.noun])}
            if not request.body.get(plural):
                raise Refusal(400, "Resource body required", "HTTPBadRequest")
            return {plural: [make_one(request.tenant, it) for it in request.body[plural]]}

        return make

    def updates(self, change: Callable[[T, Json], None]) -> Callable[[T, Json], None]:
        """Add the update route. `change` is called after the options are stored."""

        @service.route("PUT", self.path + "/{}", body={self.noun: self._shape})
        def update(request: Request, uuid: str) -> Json:
            row, fields = self.find(request.tenant, uuid), request.body[self.noun]
            for name in fields:
                if name in self.fixed or f"{name}?" in self.fixed:
                    message = f"Cannot update read-only attribute {name}"
                    raise Refusal(400, message, "HTTPBadRequest")
            self._admit(request.tenant, "update", fields, self._shape)
            self.store(row, fields)
            change(row, fields)
            return {self.noun: self.show(row)}

        return change

    def deletes(self, check: Callable[[T], None]) -> Callable[[T], None]:
        """Add a step to a delete, which raises if the object is in use."""
        self._before_delete.append(check)
        return check

    @property
    def _shape(self) -> dict[str, Shape]:
        plain = {f"{name}?": type(it) for name, it in self.options.items() if it is not None}
        return {"name?": str, "description?": str, **plain, **self.changeable}

    def _admit(self, tenant: Tenant, action: str, fields: Json, shape: Mapping[str, Shape]) -> None:
        for name, value in fields.items():
            if name in ("name", "description") and len(value) > LONGEST_TEXT:
                raise invalid(name, f"it exceeds maximum length of {LONGEST_TEXT}")
            if name in (*self.for_admins, "tenant_id", "project_id"):
                # Neutron's policy lets a member send the default value, but only in a create.
                if action == "update" or value != self.options.get(name, tenant.id):
                    rule = f"rule:{action}_{self.noun}"
                    require_admin(tenant, f"({rule} and {rule}:{name})")
            elif name in ("tags", "fixed_ips") and f"{name}?" not in shape:
                raise Refusal(400, f"Attribute '{name}' not allowed in POST", "HTTPBadRequest")
            elif not (
                name in shape
                or f"{name}?" in shape
                or tenant.assume(f"the extension that gives a {self.noun} '{name}'")
            ):
                raise Refusal(400, f"Unrecognized attribute(s) '{name}'", "HTTPBadRequest")
