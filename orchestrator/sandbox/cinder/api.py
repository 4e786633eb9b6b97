"""Cinder's errors and versions, and what volumes are made from."""

from ..collection import RecordCollection
from ..models import Record, Tenant
from ..quota_sets import serve_quotas
from ..rest import Json, Request, Service, find_record
from ..zones import zone_listing

_ERRORS = {
    403: "forbidden",
    404: "itemNotFound",
    409: "conflictingRequest",
    413: "overLimit",
    503: "serviceUnavailable",
}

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


@service.route("GET", "/os-availability-zone")
def list_zones(request: Request) -> Json:
    return zone_listing()


SNAPSHOTS = RecordCollection(
    "/snapshots", "snapshot", "snapshot", "Snapshot {} could not be found."
)
service.route("GET", "/snapshots/detail")(SNAPSHOTS.listing)
SNAPSHOTS.serve_reads(service)
