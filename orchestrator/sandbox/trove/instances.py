"""Trove's instances. No server stands behind one, and no password is kept."""

from collections.abc import Callable

from orchestrator.json_bodies import Shape

from .. import nova
from ..collection import RecordCollection
from ..models import Record, Tenant
from ..nova.flavors import find_flavor, flavors
from ..rest import Json, Refusal, Request, Service, add_record, change_record
from ..zones import DEFAULT_ZONE, ZONES

DATABASES: Shape = [{"name": str}]
USERS: Shape = [{"name": str, "password": str, "host?": str, "databases?": DATABASES}]
_VOLUME: Shape = {"size": int}
_NEW: Shape = {
    "name": str,
    "flavorRef": str,
    "volume": _VOLUME,
    "datastore?": {"type?": str, "version?": str},
    "databases?": DATABASES,
    "users?": USERS,
    "nics?": [{"net-id": str}],
    "availability_zone?": str,
    "restorePoint?": {"backupRef": str},
}
_DATASTORES = {"mysql": "8.0", "mariadb": "11.4", "postgresql": "16"}
_ERRORS = {403: "forbidden", 404: "itemNotFound", 413: "overLimit", 422: "unprocessableEntity"}
_ACTIVE = {"status": "ACTIVE"}
_FAILED = {"status": "ERROR", "fault": {"message": "No valid host was found."}}

service = Service(
    "/v1.0",
    {"id": "v1.0"},
    lambda it: {_ERRORS.get(it.status, "badRequest"): {"code": it.status, "message": it.message}},
)
STUBS: dict[str, Callable[[Tenant, str], None]] = {"flavor": nova.STUBS["flavor"]}


def _not_ready(instance: Record) -> Refusal:
    status = instance.fields["status"]
    return Refusal(422, f"Instance {instance.uuid} is not ready. (Status is {status}).")


def find_ready(request: Request, uuid: str) -> Record:
    if (instance := INSTANCES.find(request.tenant, uuid)).fields["status"] != "ACTIVE":
        raise _not_ready(instance)
    return instance


def account(user: Json) -> str:
    return f"{user['name']}@{user.get('host', '%')}"


def names(databases: list[Json]) -> list[str]:
    return [it["name"] for it in databases]


def _show(instance: Record) -> Json:
    href = f"http://sandbox.invalid/database/v1.0/instances/{instance.uuid}"
    shown = {key: it for key, it in instance.fields.items() if key not in ("databases", "users")}
    hostname = f"{instance.uuid}.database.invalid"
    return shown | {"hostname": hostname, "links": [{"rel": "self", "href": href}]}


INSTANCES = RecordCollection(
    "/instances", "instance", "database_instance", "Instance {} could not be found.", _show
)
INSTANCES.serve_reads(service)


def _show_flavor(flavor: Json) -> Json:
    number = int(flavor["id"]) if flavor["id"].isdigit() else None
    return flavor | {"id": number, "str_id": flavor["id"]}


@service.route("GET", "/flavors")
def list_flavors(request: Request) -> Json:
    return {"flavors": [_show_flavor(it) for it in flavors(request.tenant).values()]}


@service.route("GET", "/flavors/{}")
def show_flavor(request: Request, flavor_id: str) -> Json:
    return {"flavor": _show_flavor(find_flavor(request.tenant, flavor_id, status=404))}


def _datastore(tenant: Tenant, sent: Json) -> Json:
    kind = sent.get("type", "mysql")
    if kind not in _DATASTORES and not tenant.assume(f"the datastore '{kind}'"):
        raise Refusal(400, f"Datastore '{kind}' cannot be found.")
    version = sent.get("version", usual := _DATASTORES.get(kind, "1"))
    if version != usual and not tenant.assume(f"version {version} of the datastore '{kind}'"):
        raise Refusal(400, f"Datastore version '{version}' cannot be found.")
    return {"type": kind, "version": version}


def _check_surroundings(tenant: Tenant, sent: Json) -> None:
    if len(nics := sent.get("nics", [])) > 1:
        raise Refusal(400, "Validation error: instance['nics'] is too long")
    if nics and not tenant.networks.filter(uuid=nics[0]["net-id"]).exists():
        raise Refusal(400, f"Network {nics[0]['net-id']} could not be found.")
    zone = sent.get("availability_zone", DEFAULT_ZONE)
    if zone not in ZONES and not tenant.assume(f"the zone '{zone}'"):
        raise Refusal(400, "The requested availability zone is not available")
    backup = sent.get("restorePoint", {}).get("backupRef")
    if backup and not tenant.assume(f"the database backup '{backup}'"):
        raise Refusal(404, f"Backup {backup} could not be found.")
    if sent["volume"]["size"] < 1:
        raise Refusal(400, "Validation error: instance['volume']['size'] is less than 1")


@service.route("POST", "/instances", body={"instance": _NEW})
def create_instance(request: Request) -> Json:
    tenant, sent = request.tenant, request.body["instance"]
    _check_surroundings(tenant, sent)
    fields = {
        "name": sent["name"],
        "status": "BUILD",
        "flavor": {"id": find_flavor(tenant, sent["flavorRef"])["id"]},
        "volume": {"size": sent["volume"]["size"]},
        "datastore": _datastore(tenant, sent.get("datastore", {})),
        "databases": names(sent.get("databases", [])),
        "users": {account(it): names(it.get("databases", [])) for it in sent.get("users", ())},
    }
    instance = add_record(tenant, INSTANCES.kind, fields)
    instance.schedule(request.now, 1, _FAILED if tenant.builds_fail else _ACTIVE)
    return {"instance": _show(instance)}


@service.route("PUT", "/instances/{}", 202, body={"instance": {"name": str}})
def rename_instance(request: Request, uuid: str) -> None:
    change_record(INSTANCES.find(request.tenant, uuid), {"name": request.body["instance"]["name"]})


@service.route(
    "POST", "/instances/{}/action", 202, body={"resize": {"flavorRef?": str, "volume?": _VOLUME}}
)
def resize_instance(request: Request, uuid: str) -> None:
    instance, sent = find_ready(request, uuid), request.body["resize"]
    if "volume" in sent:
        if sent["volume"]["size"] <= (size := instance.fields["volume"]["size"]):
            rule = f"must be larger than the current volume size of '{size}'"
            raise Refusal(400, f"The new volume 'size' {rule}.")
        change = {"volume": {"size": sent["volume"]["size"]}}
    else:
        change = {"flavor": {"id": find_flavor(request.tenant, sent.get("flavorRef", ""))["id"]}}
    instance.fields["status"] = "RESIZE"
    instance.schedule(request.now, 1, _ACTIVE | change)


@service.route("DELETE", "/instances/{}", 202)
def delete_instance(request: Request, uuid: str) -> None:
    if (instance := INSTANCES.find(request.tenant, uuid)).fields["status"] == "BUILD":
        raise _not_ready(instance)
    instance.fields["status"] = "SHUTDOWN"
    instance.schedule(request.now, 0.25, None)
