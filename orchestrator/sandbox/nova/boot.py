from orchestrator.json_bodies import Shape

from ..glance import IMAGES
from ..models import Port, Server, ServerGroup, Tenant
from ..neutron.ports import make_port
from ..rest import Json, Refusal, Request
from . import tasks
from .api import find_flavor, service
from .groups import find_group
from .quotas import check_room, demand

ZONE = "nova"
NO_HOST = "No valid host was found. There are not enough hosts available."
_REQUEST: Shape = {
    "server": {
        "name": str,
        "flavorRef": str,
        "imageRef": str,
        "networks": (str, [{"uuid?": str, "port?": str, "fixed_ip?": str}]),
        "security_groups?": [{"name": str}],
        "tags?": [str],
        "metadata?": {str: str},
        "OS-DCF:diskConfig?": str,
    },
    "os:scheduler_hints?": {"group?": str},
}


@service.route("POST", "/servers", 202, body=_REQUEST)
def create_server(request: Request) -> Json:
    tenant, fields = request.tenant, request.body["server"]
    flavor = find_flavor(fields["flavorRef"])["name"]
    if fields.get("key_name"):
        raise Refusal(400, "Invalid key_name provided.")
    if fields.get("availability_zone", ZONE) != ZONE:
        raise Refusal(400, "The requested availability zone is not available")
    groups = [_security_group(tenant, it["name"]) for it in fields.get("security_groups", ())]
    check_room(tenant, demand(flavor))
    server = Server(
        tenant=tenant,
        uuid=tenant.new_id(),
        name=fields["name"],
        flavor=flavor,
        image=find_image(fields["imageRef"]),
        group=_server_group(tenant, request.body.get("os:scheduler_hints", {})),
        tags=fields.get("tags", []),
        metadata=fields.get("metadata", {}),
        options={
            "config_drive": "True" if fields.get("config_drive") else "",
            "OS-DCF:diskConfig": fields.get("OS-DCF:diskConfig", "MANUAL"),
        },
        fault=NO_HOST if tenant.builds_fail else "",
        created_at=request.now,
    )
    tasks.begin(server, "scheduling", request.now)
    for nic in _interfaces(tenant, fields["networks"]):
        if "port" in nic:
            attach(server, nic["port"])
        elif "uuid" in nic:
            plug_in(server, nic, groups)
        else:
            raise Refusal(400, "Each of the networks needs a 'uuid' or a 'port'.")
    return {"server": {"id": server.uuid}}


def find_image(uuid: str) -> str:
    if uuid not in IMAGES:
        raise Refusal(400, f"Image {uuid} could not be found.")
    return uuid


def attach(server: Server, port_id: str) -> Port:
    if (port := server.tenant.ports.filter(uuid=port_id).first()) is None:
        raise Refusal(400, f"Port id {port_id} could not be found.")
    if port.server:
        raise Refusal(409, f"Port {port_id} is still in use.")
    port.server = server
    port.save()
    return port


def _interfaces(tenant: Tenant, wanted: str | list[Json]) -> list[Json]:
    if isinstance(wanted, list):
        return wanted
    own = tenant.networks.filter(is_external=False) if wanted == "auto" else []
    return [{"uuid": network.uuid} for network in own]


def plug_in(server: Server, nic: Json, security_groups: list[str]) -> Port:
    fields: Json = {"network_id": nic["uuid"]}
    if "fixed_ip" in nic:
        fields["fixed_ips"] = [{"ip_address": nic["fixed_ip"]}]
    if security_groups:
        fields["security_groups"] = security_groups
    try:
        port = make_port(server.tenant, fields)
    except Refusal as refusal:
        raise Refusal(403 if refusal.kind == "OverQuota" else 400, refusal.message) from None
    port.server, port.made_by_nova = server, True
    port.save()
    return port


def _security_group(tenant: Tenant, name_or_id: str) -> str:
    for group in tenant.securitygroups.all():
        if name_or_id in (group.name, group.uuid):
            return group.uuid
    raise Refusal(400, f"Unable to find security_group with name or id '{name_or_id}'")


def _server_group(tenant: Tenant, hints: Json) -> ServerGroup | None:
    if "group" not in hints:
        return None
    group = find_group(tenant, hints["group"], status=400)
    if group.members.count() >= tenant.max_server_group_members:
        raise Refusal(403, "Quota exceeded, too many servers in group")
    return group
