"""Host aggregates. The sandbox has no hosts, so they have no effect on where a server runs."""

from orchestrator.json_bodies import Shape

from ..models import Record
from ..rest import Json, Refusal, Request, add_record, change_record
from .api import service

_ZONE = "availability_zone"
_HOST: Shape = {"host": str}
_ACTIONS: Shape = {
    "add_host?": _HOST,
    "remove_host?": _HOST,
    "set_metadata?": {"metadata": {str: (str, None)}},
}


def _show(record: Record) -> Json:
    return {**record.fields, "uuid": record.uuid, _ZONE: record.fields["metadata"].get(_ZONE)}


def _find(request: Request, number: str) -> Record:
    request.require_admin()
    for record in request.tenant.records.filter(kind="aggregate"):
        if str(record.fields["id"]) == number:
            return record
    raise Refusal(404, f"Aggregate {number} could not be found.")


def _change(record: Record, fields: Json) -> Json:
    """Take a new name or zone."""
    name = fields.get("name", record.name)
    if record.tenant.records.filter(kind="aggregate", name=name).exclude(id=record.id):
        raise Refusal(409, f"Aggregate {name} already exists.")
    change_record(record, {"name": name})
    _set_metadata(record, {key: it for key, it in fields.items() if key == _ZONE and it})
    return {"aggregate": _show(record)}


def _set_metadata(record: Record, changes: Json) -> None:
    if not changes.get(_ZONE, True):
        raise Refusal(400, "An aggregate does not support empty named availability zone.")
    merged = record.fields["metadata"] | changes
    change_record(record, {"metadata": {key: it for key, it in merged.items() if it is not None}})


@service.route("GET", "/os-aggregates")
def list_aggregates(request: Request) -> Json:
    request.require_admin()
    return {"aggregates": list(map(_show, request.tenant.records.filter(kind="aggregate")))}


@service.route("GET", "/os-aggregates/{}")
def show_aggregate(request: Request, number: str) -> Json:
    return {"aggregate": _show(_find(request, number))}


@service.route(
    "POST", "/os-aggregates", body={"aggregate": {"name": str, f"{_ZONE}?": (str, None)}}
)
def create_aggregate(request: Request) -> Json:
    request.require_admin()
    record = add_record(request.tenant, "aggregate", {"hosts": [], "metadata": {}})
    record.fields["id"] = request.tenant.ids_issued  # Nova numbers them
    return _change(record, request.body["aggregate"])


@service.route(
    "PUT", "/os-aggregates/{}", body={"aggregate": {"name?": str, f"{_ZONE}?": (str, None)}}
)
def update_aggregate(request: Request, number: str) -> Json:
    return _change(_find(request, number), request.body["aggregate"])


@service.route("POST", "/os-aggregates/{}/action", body=_ACTIONS)
def act(request: Request, number: str) -> Json:
    record, body = _find(request, number), request.body
    hosts = set(record.fields["hosts"])
    if host := body.get("add_host", {}).get("host"):
        if not request.tenant.assume(f"the compute host '{host}'"):
            raise Refusal(404, f"Compute host {host} could not be found.")
        hosts.add(host)
    change_record(record, {"hosts": sorted(hosts - {body.get("remove_host", {}).get("host")})})
    _set_metadata(record, body.get("set_metadata", {}).get("metadata", {}))
    return {"aggregate": _show(record)}


@service.route("DELETE", "/os-aggregates/{}")
def delete_aggregate(request: Request, number: str) -> None:
    if (record := _find(request, number)).fields["hosts"]:
        raise Refusal(400, f"Cannot remove host from aggregate {number}. It is not empty.")
    record.delete()
