import re
from ipaddress import IPv4Address, IPv6Address

from django.db.models import QuerySet

from orchestrator.json_bodies import Shape

from ..models import Record
from ..rest import Json, Refusal, Request, add_record, change_record
from .zones import (
    COMMON,
    DOMAIN,
    Missing,
    checked,
    find_zone,
    invalid,
    listing,
    open_zone,
    publish,
    service,
)

_MUTABLE: dict[str, Shape] = {**COMMON, "records?": [str]}
_NEW: dict[str, Shape] = {**_MUTABLE, "name": str, "type": str}
_ADDRESSES = {"A": IPv4Address, "AAAA": IPv6Address}


def _in_zone(request: Request, zone_id: str) -> QuerySet[Record]:
    find_zone(request.tenant, zone_id)
    return request.tenant.records.filter(kind="recordset", fields__zone_id=zone_id)


def _find(request: Request, zone_id: str, uuid: str) -> Record:
    if (found := _in_zone(request, zone_id).filter(uuid=uuid).first()) is None:
        raise Missing("RecordSet")
    return found


def _check_data(fields: Json) -> None:
    kind = fields["type"]
    for data in fields["records"] if kind in _ADDRESSES else ():
        try:
            _ADDRESSES[kind](data)
        except ValueError:
            raise invalid(f"'{data}' is no address for a record of type {kind}") from None


def _check_place(zone: Record, name: str, kind: str) -> None:
    if not zone.name.endswith("."):  # a zone stubbed from an id accepts any record name
        return
    if not re.fullmatch(rf"(\*\.)?{DOMAIN}", name):
        raise invalid(f"'{name}' is not a 'hostname'")
    if not f".{name}".endswith(f".{zone.name}"):
        raise Refusal(400, "RecordSet is not contained within it's parent zone")
    if kind == "CNAME" and name == zone.name:
        raise Refusal(400, "CNAME recordsets may not be created at the zone apex")


@service.route("POST", "/zones/{}/recordsets", 202, body=_NEW)
def create_record_set(request: Request, zone_id: str) -> Json:
    zone = open_zone(request, zone_id)
    fields = {"ttl": None, "description": None, "records": [], **checked(request.body, _NEW)}
    name, kind = request.body["name"], request.body["type"]
    if kind == "SOA":
        raise Refusal(400, "Creating a SOA recordset is not allowed")
    _check_data(fields)
    _check_place(zone, name, kind)
    taken = {it.fields["type"] for it in _in_zone(request, zone_id).filter(name__iexact=name)}
    if taken and "CNAME" in {kind, *taken}:
        raise Refusal(400, "CNAME recordsets may not share a name with any other records")
    if kind in taken:
        raise Refusal(409, "Duplicate RecordSet")
    fields |= {"zone_id": zone_id, "zone_name": zone.name}
    return publish(request, add_record(request.tenant, "recordset", fields), "CREATE")


@service.route("GET", "/zones/{}/recordsets")
def list_record_sets(request: Request, zone_id: str) -> Json:
    return listing(request, "recordsets", _in_zone(request, zone_id))


@service.route("GET", "/zones/{}/recordsets/{}")
def show_record_set(request: Request, zone_id: str, uuid: str) -> Json:
    return dict(_find(request, zone_id, uuid).fields)


@service.route("PUT", "/zones/{}/recordsets/{}", 202, body=_MUTABLE)
def change_record_set(request: Request, zone_id: str, uuid: str) -> Json:
    record_set = _find(request, zone_id, uuid)
    open_zone(request, zone_id)
    change_record(record_set, checked(request.body, _MUTABLE))
    _check_data(record_set.fields)
    return publish(request, record_set, "UPDATE")


@service.route("DELETE", "/zones/{}/recordsets/{}", 202)
def delete_record_set(request: Request, zone_id: str, uuid: str) -> Json:
    record_set = _find(request, zone_id, uuid)
    open_zone(request, zone_id)
    return publish(request, record_set, "DELETE")
