"""Designate's zones, and what record sets share with them. No name server answers for them."""

import re
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase

from orchestrator.json_bodies import Shape

from ..models import Record, Tenant
from ..rest import (
    Json,
    Refusal,
    Request,
    Service,
    add_record,
    change_record,
    known_as,
    page,
)

COMMON: dict[str, Shape] = {"ttl?": (int, None), "description?": (str, None)}
DOMAIN = r"(?!.{255})((?!-)[A-Za-z0-9_-]{1,63}(?<!-)\.)+"
_MUTABLE: dict[str, Shape] = {**COMMON, "email?": str, "masters?": [str]}
_NEW: dict[str, Shape] = {**_MUTABLE, "name": str, "type?": str, "attributes?": dict}
_SETTLED = {"status": "ACTIVE", "action": "NONE"}
_BLANK: Json = {
    "type": "PRIMARY",
    "email": None,
    "masters": [],
    "attributes": {},
    "ttl": 3600,
    "description": None,
    "serial": 1,
}
_FILTERS = ("name", "type", "email", "status", "description", "ttl")
_STEP = 0.25


class Missing(Refusal):
    def __init__(self, noun: str) -> None:
        super().__init__(404, f"Could not find {noun}", f"{noun.lower()}_not_found")


def _error_body(refusal: Refusal) -> Json:
    usual = "not_found" if refusal.status == 404 else "bad_request"
    kind = refusal.kind if isinstance(refusal, Missing) else usual
    return {"code": refusal.status, "type": kind, "message": refusal.message}


service = Service("/v2", {"id": "v2.1"}, _error_body)


def invalid(detail: str) -> Refusal:
    return Refusal(400, f"Provided object does not match schema. {detail}")


def checked(sent: Json, shape: Mapping[str, Shape]) -> Json:
    if unknown := sorted(sent.keys() - {key.rstrip("?") for key in shape}):
        raise invalid(f"Keys {unknown} are not valid")
    if len(sent.get("description") or "") > 160:
        raise invalid("'description' is too long")
    if not 0 <= (sent.get("ttl") or 0) < 2**31:
        raise invalid("'ttl' is out of range")
    return sent


def publish(request: Request, record: Record, action: str) -> Json:
    """Mark a zone or record set PENDING, and schedule the end of the action."""
    record.fields |= {"status": "PENDING", "action": action}
    record.schedule(request.now, _STEP, None if action == "DELETE" else _SETTLED)
    return dict(record.fields)


def listing(request: Request, collection: str, records: Iterable[Record]) -> Json:
    """A filtered page of records. The only wildcard in a filter is `*`."""
    filters = {
        key: re.sub(r"[?\[]", r"[\g<0>]", values[0].lower())
        for key, values in request.query.items()
        if key in _FILTERS
    }
    found = [
        it.fields
        for it in records
        if all(fnmatchcase(str(it.fields.get(key)).lower(), text) for key, text in filters.items())
    ]
    shown = page(found, request.query)
    return {collection: shown, "links": {}, "metadata": {"total_count": len(found)}}


def find_zone(tenant: Tenant, uuid: str) -> Record:
    if (zone := tenant.records.filter(kind="zone", uuid=uuid).first()) is None:
        raise Missing("Zone")
    return zone


def open_zone(request: Request, uuid: str) -> Record:
    """Find a zone in order to change it: refuse if it is being deleted, and raise its serial."""
    if (zone := find_zone(request.tenant, uuid)).fields["action"] == "DELETE":
        raise Refusal(400, "Can not update a deleting zone")
    change_record(zone, {"serial": max(zone.fields["serial"] + 1, int(request.now.timestamp()))})
    return zone


def _check_type(zone: Json, sent: Json) -> None:
    if zone["type"] not in ("PRIMARY", "SECONDARY"):
        raise invalid("'type' is not one of ['PRIMARY', 'SECONDARY']")
    is_primary = zone["type"] == "PRIMARY"
    if not zone[needed := "email" if is_primary else "masters"]:
        raise invalid(f"'{needed}' is a required property")
    for key in ("masters",) if is_primary else ("email", "ttl"):
        if sent.get(key):
            raise invalid(f"'{key}' can't be specified when type is {zone['type']}")


@service.route("POST", "/zones", 202, body=_NEW)
def create_zone(request: Request) -> Json:
    fields = _BLANK | checked(request.body, _NEW) | {"serial": int(request.now.timestamp())}
    _check_type(fields, request.body)
    if not re.fullmatch(DOMAIN, name := fields["name"]):
        raise invalid(f"'{name}' is not a 'domainname'")
    if name.count(".") < 2:
        raise Refusal(400, "More than one label is required")
    if request.tenant.records.filter(kind="zone", name__iexact=name).exists():
        raise Refusal(409, "Duplicate Zone")
    return publish(request, add_record(request.tenant, "zone", fields), "CREATE")


@service.route("GET", "/zones")
def list_zones(request: Request) -> Json:
    return listing(request, "zones", request.tenant.records.filter(kind="zone"))


@service.route("GET", "/zones/{}")
def show_zone(request: Request, uuid: str) -> Json:
    return dict(find_zone(request.tenant, uuid).fields)


@service.route("PATCH", "/zones/{}", 202, body=_MUTABLE)
def change_zone(request: Request, uuid: str) -> Json:
    change_record(zone := open_zone(request, uuid), checked(request.body, _MUTABLE))
    _check_type(zone.fields, request.body)
    return publish(request, zone, "UPDATE")


@service.route("DELETE", "/zones/{}", 202)
def delete_zone(request: Request, uuid: str) -> Json:
    zone, records = find_zone(request.tenant, uuid), request.tenant.records
    if records.filter(kind="zone", name__iendswith=f".{zone.name}").exists():
        raise Refusal(400, "Please delete any subzones before deleting this zone")
    records.filter(kind="recordset", fields__zone_id=uuid).delete()
    return publish(request, zone, "DELETE")


def _stub_zone(tenant: Tenant, name_or_id: str) -> None:
    email = {"email": "hostmaster@sandbox.invalid"}
    add_record(tenant, "zone", _BLANK | _SETTLED | email | known_as(name_or_id))


STUBS: dict[str, Callable[[Tenant, str], None]] = {"zone": _stub_zone}
