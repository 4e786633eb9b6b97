from orchestrator.json_bodies import Shape

from ..models import Server, ServerGroup, Tenant
from ..rest import Json, Refusal, Request
from ..zones import DEFAULT_ZONE, ZONES
from . import disks, interfaces, key_pairs, tasks
from .api import find_image, service
from .flavors import find_flavor
from .groups import find_group
from .quotas import check_room, demand

NO_HOST = "No valid host was found. There are not enough hosts available."
FAILING = "sandbox_fail"
"""A server with this key in its metadata ends in ERROR, and the value is the cause."""
_REQUEST: Shape = {
    "server": {
        "name": str,
        "flavorRef": str,
        "imageRef?": str,
        "networks": (str, [{"uuid?": str, "port?": str, "fixed_ip?": str}]),
        "security_groups?": [{"name": str}],
        "tags?": [str],
        "metadata?": {str: str},
        **{f"{it}?": str for it in ("key_name", "availability_zone", "user_data")},
        "OS-DCF:diskConfig?": str,
        **disks.FIELDS,
    },
    "os:scheduler_hints?": {"group?": str},
}


@service.route("POST", "/servers", 202, body=_REQUEST)
def create_server(request: Request) -> Json:
    tenant, fields = request.tenant, request.body["server"]
    flavor = find_flavor(tenant, fields["flavorRef"])
    if "key_name" in fields and not key_pairs.named(tenant, fields["key_name"]):
        raise Refusal(400, "Invalid key_name provided.")
    zone = fields.get("availability_zone") or _zone_with_room(tenant)
    if zone not in ZONES and not tenant.assume(f"the zone '{zone}'"):
        raise Refusal(400, "The requested availability zone is not available")
    groups = [_security_group(tenant, it["name"]) for it in fields.get("security_groups", ())]
    check_room(tenant, demand(flavor))
    server = Server(
        tenant=tenant,
        uuid=tenant.new_id(),
        name=fields["name"],
        flavor=flavor["name"],
        image=find_image(tenant, fields["imageRef"]) if fields.get("imageRef") else "",
        group=_server_group(tenant, request.body.get("os:scheduler_hints", {})),
        tags=fields.get("tags", []),
        metadata=fields.get("metadata", {}),
        options={
            "config_drive": "True" if fields.get("config_drive") else "",
            "OS-DCF:diskConfig": fields.get("OS-DCF:diskConfig", "MANUAL"),
            "OS-EXT-AZ:availability_zone": zone,
            **{key: fields.get(key) for key in ("key_name", "user_data")},
        },
        fault=NO_HOST if tenant.builds_fail or zone in tenant.full_zones else "",
        created_at=request.now,
    )
    if cause := server.metadata.get(FAILING):
        server.fault = f"Build of instance {server.uuid} aborted: {cause}"
    tasks.begin(server, "scheduling", request.now)
    interfaces.connect(server, fields["networks"], groups)
    disks.give_volumes(server, request)
    return {"server": {"id": server.uuid}}


def _zone_with_room(tenant: Tenant) -> str:
    return next((it for it in ZONES if it not in tenant.full_zones), DEFAULT_ZONE)


def _security_group(tenant: Tenant, name_or_id: str) -> str:
    for group in tenant.securitygroups.all():
        if name_or_id in (group.name, group.uuid):
            return group.uuid
    raise Refusal(400, f"Unable to find security_group with name or id '{name_or_id}'")


def _server_group(tenant: Tenant, hints: Json) -> ServerGroup | None:
    if (uuid := hints.get("group")) is None:
        return None
    if not tenant.servergroups.filter(uuid=uuid) and tenant.assume(f"the server group '{uuid}'"):
        return None
    group = find_group(tenant, uuid, status=400)
    wanted = group.members.count() + 1
    if tenant.is_over_quota(wanted, tenant.max_server_group_members, "servers in a group"):
        raise Refusal(403, "Quota exceeded, too many servers in group")
    return group
