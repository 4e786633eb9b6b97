from orchestrator.json_bodies import Shape

from ..models import ServerGroup, Tenant
from ..rest import Json, Refusal, Request, page
from .api import service

_FIELDS: Shape = {"name": str, "policy": str, "rules?": {str: (int, str)}}


def find_group(tenant: Tenant, uuid: str, status: int = 404) -> ServerGroup:
    if (group := tenant.servergroups.filter(uuid=uuid).first()) is None:
        raise Refusal(status, f"Instance group {uuid} could not be found.")
    return group


def _show(group: ServerGroup) -> Json:
    members = [server.uuid for server in group.members.all()]
    policy = {"policy": group.policy, "rules": group.rules}
    return {"id": group.uuid, "name": group.name, "members": members, **policy}


@service.route("POST", "/os-server-groups", body={"server_group": _FIELDS})
def create_group(request: Request) -> Json:
    tenant, fields = request.tenant, request.body["server_group"]
    wanted = tenant.servergroups.count() + 1
    if tenant.is_over_quota(wanted, tenant.max_server_groups, "server groups"):
        raise Refusal(403, "Quota exceeded, too many server groups.")
    if fields.get("rules") and fields["policy"] != "anti-affinity":
        raise Refusal(400, "Only anti-affinity policy supports rules.")
    group = tenant.servergroups.create(
        uuid=tenant.new_id(),
        name=fields["name"],
        policy=fields["policy"],
        rules=fields.get("rules", {}),
    )
    return {"server_group": _show(group)}


@service.route("GET", "/os-server-groups")
def list_groups(request: Request) -> Json:
    groups = request.tenant.servergroups.prefetch_related("members")
    return {"server_groups": page([_show(group) for group in groups], request.query)}


@service.route("GET", "/os-server-groups/{}")
def show_group(request: Request, uuid: str) -> Json:
    return {"server_group": _show(find_group(request.tenant, uuid))}


@service.route("DELETE", "/os-server-groups/{}", 204)
def delete_group(request: Request, uuid: str) -> None:
    find_group(request.tenant, uuid).delete()
