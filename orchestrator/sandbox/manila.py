"""What Manila does beyond the collections that its types declare. Nothing can be mounted."""

from functools import partial

from orchestrator.json_bodies import Shape

from .collection import RecordCollection
from .extra_specs import serve_extra_specs
from .models import Record
from .rest import Behaviour, Json, Refusal, Request, Service, change_record, find_record
from .zones import DEFAULT_ZONE

_ERRORS = {403: "forbidden", 404: "itemNotFound", 409: "conflictingRequest"}
service = Service(
    "/v2",
    {"id": "v2.0", "min_version": "2.0", "version": "2.50"},
    lambda it: {_ERRORS.get(it.status, "badRequest"): {"code": it.status, "message": it.message}},
)

_SNAPSHOTS = RecordCollection(
    "/snapshots", "snapshot", "shared_file_system:snapshot", "Snapshot {} could not be found."
)
_SNAPSHOTS.serve_reads(service)
STUBS = {"share_snapshot": partial(_SNAPSHOTS.stub, status="available")}

_RULE: Shape = {"access_type": str, "access_to": str, "access_level?": str}
_SHARE_ACTIONS: Shape = {
    "allow_access?": _RULE,
    "deny_access?": {"access_id": str},
    "extend?": {"new_size": int},
}
_SECURITY_SERVICE: Shape = {"security_service_id": str}


def _find(request: Request, noun: str, uuid: str) -> Record:
    absent = f"{noun.replace('_', ' ').capitalize()} {{}} could not be found."
    return find_record(request.tenant, f"shared_file_system:{noun}", uuid, absent)


def _asked(request: Request, name: str) -> str:
    return request.query.get(name, [""])[0]


# Shares


def _check_share(share: Record, before: Json) -> None:
    fields = share.fields
    if fields["size"] < 1:
        raise Refusal(400, "Share size must be an integer and greater than 0.")
    for name in ("name", "description"):  # an update spells them differently
        fields[name] = fields.pop(f"display_{name}", fields[name])
    fields["share_proto"] = fields["share_proto"].upper()
    if not before:
        metadata = fields.get("metadata")
        fields["metadata"] = metadata if isinstance(metadata, dict) else {}
    fields |= {"availability_zone": DEFAULT_ZONE, "rules": before.get("rules", [])}


service.behaviours["/shares"] = Behaviour(check=_check_share)


@service.route("GET", "/shares/{}/export_locations")
def list_exports(request: Request, uuid: str) -> Json:
    path = f"192.0.2.20:/shares/share-{_find(request, 'share', uuid).uuid}"
    return {"export_locations": [{"id": uuid, "path": path, "preferred": True}]}


@service.route("PUT", "/shares/{}/metadata", body={"metadata": {str: str}})
def replace_metadata(request: Request, uuid: str) -> Json:
    change_record(_find(request, "share", uuid), changes := {"metadata": request.body["metadata"]})
    return changes


@service.route("GET", "/share-access-rules")
def list_rules(request: Request) -> Json:
    return {"access_list": _find(request, "share", _asked(request, "share_id")).fields["rules"]}


@service.route("POST", "/shares/{}/action", 202, _SHARE_ACTIONS)
def act_on_share(request: Request, uuid: str) -> None:
    act = _extend if "extend" in request.body else _change_access
    act(request, _find(request, "share", uuid))


def _extend(request: Request, share: Record) -> None:
    if (size := request.body["extend"]["new_size"]) <= share.fields["size"]:
        raise Refusal(400, "New size for extend must be greater than current size.")
    change_record(share, {"size": size})


def _change_access(request: Request, share: Record) -> None:
    denied = request.body.get("deny_access", {})
    rules = [it for it in share.fields["rules"] if it["id"] != denied.get("access_id")]
    if new := request.body.get("allow_access"):
        client = {it: new[it] for it in ("access_type", "access_to")}
        if any(client.items() <= it.items() for it in rules):
            raise Refusal(400, f"Share access {new['access_type']}:{new['access_to']} exists.")
        level = new.get("access_level", "rw")
        rules.append(
            client | {"id": share.tenant.new_id(), "access_level": level, "state": "active"}
        )
    change_record(share, {"rules": rules})


# Share networks, their security services, and share types


def _check_network(network: Record, before: Json) -> None:
    if bool(network.fields["neutron_net_id"]) != bool(network.fields["neutron_subnet_id"]):
        raise Refusal(400, "Give both of neutron_net_id and neutron_subnet_id, or neither.")
    network.fields["security_services"] = before.get("security_services", [])


def _refuse_if_used(security_service: Record) -> None:
    for network in security_service.tenant.records.filter(kind="shared_file_system:share_network"):
        if security_service.uuid in network.fields.get("security_services", ()):
            raise Refusal(403, "Cannot delete security service. It is assigned to share network(s)")


service.behaviours["/share-networks"] = Behaviour(check=_check_network)
service.behaviours["/security-services"] = Behaviour(on_delete=_refuse_if_used)


@service.route("GET", "/security-services")
def list_security_services(request: Request) -> Json:
    records = request.tenant.records.filter(kind="shared_file_system:security_service")
    if network_id := _asked(request, "share_network_id"):
        network = _find(request, "share_network", network_id)
        records = records.filter(uuid__in=network.fields.get("security_services", ()))
    shown = [{"id": it.uuid, "name": it.name, "type": it.fields.get("type")} for it in records]
    return {"security_services": shown}


@service.route(
    "POST",
    "/share-networks/{}/action",
    202,
    {"add_security_service?": _SECURITY_SERVICE, "remove_security_service?": _SECURITY_SERVICE},
)
def change_security_services(request: Request, uuid: str) -> None:
    network = _find(request, "share_network", uuid)
    ids = set(network.fields.get("security_services", ()))
    if added := request.body.get("add_security_service"):
        ids.add(_find(request, "security_service", added["security_service_id"]).uuid)
    if removed := request.body.get("remove_security_service"):
        ids.discard(removed["security_service_id"])
    change_record(network, {"security_services": sorted(ids)})


def _check_type(share_type: Record, before: Json) -> None:
    specs = share_type.fields.get("extra_specs")
    if not isinstance(specs, dict) or "driver_handles_share_servers" not in specs:
        raise Refusal(400, "Required extra spec 'driver_handles_share_servers' not specified.")


def _changeable_type(request: Request, uuid: str) -> Record:
    request.require_admin()
    return _find(request, "share_type", uuid)


service.behaviours["/types"] = Behaviour(check=_check_type)
serve_extra_specs(service, "/types/{}/extra_specs", _changeable_type)
