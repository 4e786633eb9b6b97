"""Cinder's errors and versions, and what volumes are made from."""

from ..collection import RecordCollection
from ..models import Record, Tenant
from ..quota_sets import serve_quotas
from ..rest import Json, Refusal, Request, Service, find_record, matching, page
from ..zones import zone_listing

DEFAULT_TYPE = "__DEFAULT__"
MULTIATTACH = {"multiattach": "<is> True"}
_TYPES: list[Json] = [
    {"id": "a6a49fea-4fc8-441b-899e-12f56be173a1", "name": DEFAULT_TYPE, "extra_specs": {}},
    {"id": "5b0c7e52-6d1f-4c3a-9a57-0e8f3d2b71c4", "name": "ssd", "extra_specs": {}},
    {"id": "c31d9f08-27ab-4e65-8d14-b96a50e7f2d3", "name": "shared", "extra_specs": MULTIATTACH},
]
_ERRORS = {403: "forbidden", 404: "itemNotFound", 413: "overLimit", 503: "serviceUnavailable"}

service = Service(
    "/v3",
    {"id": "v3.0", "min_version": "3.0", "version": "3.47"},
    lambda it: {_ERRORS.get(it.status, "badRequest"): {"code": it.status, "message": it.message}},
)

serve_quotas(
    service,
    "/os-quota-sets",
    "quota_set",
    {it: f"max_{it}" for it in ("volumes", "gigabytes", "backups", "backup_gigabytes")},
    {"snapshots": 10},
)


def find(tenant: Tenant, kind: str, uuid: str, status: int = 404) -> Record:
    """Find a volume, a snapshot or a backup."""
    return find_record(tenant, kind, uuid, f"{kind.capitalize()} {{}} could not be found.", status)


def _types(tenant: Tenant) -> list[Json]:
    stubbed = [it.fields for it in tenant.records.filter(kind="volume_type")]
    public = {"is_public": True, "os-volume-type-access:is_public": True}
    return [{"description": None, **it, **public} for it in _TYPES + stubbed]


def find_type(tenant: Tenant, name_or_id: str) -> Json:
    for volume_type in _types(tenant):
        if name_or_id in (volume_type["id"], volume_type["name"]):
            return volume_type
    raise Refusal(404, f"Volume type with name {name_or_id} could not be found.")


@service.route("GET", "/types/default")
def show_default_type(request: Request) -> Json:
    return {"volume_type": find_type(request.tenant, DEFAULT_TYPE)}


@service.route("GET", "/types")
def list_types(request: Request) -> Json:
    query = {key: it for key, it in request.query.items() if key != "is_public"}
    return {"volume_types": page(matching(_types(request.tenant), query), query)}


@service.route("GET", "/types/{}")
def show_type(request: Request, name_or_id: str) -> Json:
    return {"volume_type": find_type(request.tenant, name_or_id)}


@service.route("GET", "/os-availability-zone")
def list_zones(request: Request) -> Json:
    return zone_listing()


SNAPSHOTS = RecordCollection(
    "/snapshots", "snapshot", "snapshot", "Snapshot {} could not be found."
)
service.route("GET", "/snapshots/detail")(SNAPSHOTS.listing)
SNAPSHOTS.serve_reads(service)
