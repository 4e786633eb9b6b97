"""Nova's flavors: the five that every sandbox has, and those that an administrator adds."""

from orchestrator.json_bodies import Shape

from ..extra_specs import serve_extra_specs
from ..models import Record, Tenant
from ..queries import records_of
from ..rest import LONGEST_NAME, Json, Refusal, Request, add_record, change_record, page
from .api import service

FLAVORS: dict[str, Json] = {
    name: {"id": str(number), "name": name, "ram": ram, "vcpus": vcpus, "disk": disk}
    for number, (name, ram, vcpus, disk) in enumerate(
        [
            ("m1.tiny", 512, 1, 1),
            ("m1.small", 2048, 1, 20),
            ("m1.medium", 4096, 2, 40),
            ("m1.large", 8192, 4, 80),
            ("m1.xlarge", 16384, 8, 160),
        ],
        start=1,
    )
}
_IS_PUBLIC, _EPHEMERAL = "os-flavor-access:is_public", "OS-FLV-EXT-DATA:ephemeral"
_USUAL: Json = {
    _IS_PUBLIC: True,
    _EPHEMERAL: 0,
    "swap": "",
    "rxtx_factor": 1.0,
    "description": None,
    "extra_specs": {},
}
_FIELDS: dict[str, Shape] = {
    "name": str,
    "ram": int,
    "vcpus": int,
    "disk": int,
    "swap?": int,
    f"{_EPHEMERAL}?": int,
    "id?": (str, None),
    "description?": (str, None),
    "rxtx_factor?": (int, float),
    f"{_IS_PUBLIC}?": bool,
}
_ACCESS: Shape = {"tenant": str}


def flavors(tenant: Tenant) -> dict[str, Json]:
    """The tenant's flavors by name. An added one hides a given one of the same name or id."""
    added = {it.name: it.fields for it in records_of(tenant, "flavor")}
    ids = {it["id"] for it in added.values()}
    return {name: it for name, it in FLAVORS.items() if it["id"] not in ids} | added


def server_sizes(tenant: Tenant) -> dict[str, Json]:
    """The flavor for each value of `Server.flavor`. A server keeps one that has been deleted."""
    records = records_of(tenant, "flavor") + records_of(tenant, "deleted_flavor")
    return FLAVORS | {it.name: it.fields for it in records}


def find_flavor(tenant: Tenant, flavor_id: str, status: int = 400) -> Json:
    for flavor in flavors(tenant).values():
        if flavor["id"] == flavor_id:
            return flavor
    raise Refusal(status, f"Flavor {flavor_id} could not be found.")


def _show(flavor: Json) -> Json:
    return _USUAL | {key: it for key, it in flavor.items() if key != "projects"}


def _changeable(request: Request, flavor_id: str) -> Record:
    request.require_admin()
    name = find_flavor(request.tenant, flavor_id, status=404)["name"]
    if record := request.tenant.records.filter(kind="flavor", name=name).first():
        return record
    raise Refusal(403, f"The flavor {name} is part of the sandbox, and stays as it is.")


@service.route("GET", "/flavors")
@service.route("GET", "/flavors/detail")
def list_flavors(request: Request) -> Json:
    return {"flavors": page(list(map(_show, flavors(request.tenant).values())), request.query)}


@service.route("GET", "/flavors/{}")
def show_flavor(request: Request, flavor_id: str) -> Json:
    return {"flavor": _show(find_flavor(request.tenant, flavor_id, status=404))}


@service.route("POST", "/flavors", body={"flavor": _FIELDS})
def create_flavor(request: Request) -> Json:
    request.require_admin()
    fields = {
        key: it for key, it in request.body["flavor"].items() if {key, f"{key}?"} & {*_FIELDS}
    }
    if min(fields["ram"] - 1, fields["vcpus"] - 1, fields["disk"]) < 0:
        raise Refusal(400, "'ram' and 'vcpus' must be at least 1, and 'disk' at least 0.")
    for key in ("name", "id"):
        same = next(
            (it for it in flavors(request.tenant).values() if it[key] == fields.get(key)), None
        )
        is_given = same in FLAVORS.values()
        if same and not (is_given and request.tenant.assume(f"no flavor '{fields[key]}' yet")):
            raise Refusal(409, f"Flavor with {key} {fields[key]} already exists.")
    record = add_record(request.tenant, "flavor", fields | {"id": None})
    change_record(record, {"id": fields.get("id") or record.uuid})
    return {"flavor": _show(record.fields)}


@service.route("DELETE", "/flavors/{}", 202)
def delete_flavor(request: Request, flavor_id: str) -> None:
    (record := _changeable(request, flavor_id)).delete()
    key = f"{record.name} (deleted, {record.uuid[:8]})"[-LONGEST_NAME:]
    if request.tenant.servers.filter(flavor=record.name).update(flavor=key):
        size = {it: record.fields[it] for it in ("name", "vcpus", "ram", "disk")}
        request.tenant.records.create(
            kind="deleted_flavor", uuid=record.uuid, name=key, fields=size
        )


@service.route("GET", "/flavors/{}/os-extra_specs")
def show_extra_specs(request: Request, flavor_id: str) -> Json:
    return {"extra_specs": show_flavor(request, flavor_id)["flavor"]["extra_specs"]}


serve_extra_specs(service, "/flavors/{}/os-extra_specs", _changeable)


@service.route("GET", "/flavors/{}/os-flavor-access")
def list_access(request: Request, flavor_id: str) -> Json:
    if (flavor := find_flavor(request.tenant, flavor_id, status=404)).get(_IS_PUBLIC, True):
        raise Refusal(404, "Access list not available for public flavors.")
    allowed = flavor.get("projects", ())
    return {"flavor_access": [{"flavor_id": flavor_id, "tenant_id": it} for it in allowed]}


@service.route(
    "POST", "/flavors/{}/action", body={"addTenantAccess?": _ACCESS, "removeTenantAccess?": _ACCESS}
)
def change_access(request: Request, flavor_id: str) -> Json:
    record = _changeable(request, flavor_id)
    added, removed = (request.body.get(f"{it}TenantAccess", {}) for it in ("add", "remove"))
    allowed = {*record.fields.get("projects", ()), added.get("tenant")}
    change_record(record, {"projects": sorted(allowed - {None, removed.get("tenant")})})
    return list_access(request, flavor_id)
