"""Reading and changing servers that exist."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from ..applications import RESTARTED
from ..cinder import attachments
from ..models import Server, Tenant
from ..neutron import floating_addresses
from ..rest import Json, Refusal, Request, page
from ..zones import DEFAULT_ZONE
from . import tasks
from .api import service
from .flavors import find_flavor, server_sizes
from .states import find_built, find_server, find_unlocked, vm_state

_SERVERS = Server.objects.prefetch_related("ports__addresses__floating_ips", "ports__network")
_UNREPORTED = ("", "confirming")
_UNSHOWN = ("user_data", tasks.STAYS_OFF, RESTARTED)
"""As in Nova, a project's users cannot read user data back."""
_USUAL = {"OS-EXT-AZ:availability_zone": DEFAULT_ZONE, "key_name": None, "locked": False}


def _addresses(server: Server) -> dict[str, list[Json]]:
    addresses: dict[str, list[Json]] = {}
    for port in server.ports.all() if server.status != "BUILD" else ():
        kinds = {
            "fixed": [it.ip for it in port.addresses.all()],
            "floating": floating_addresses(port),
        }
        addresses.setdefault(port.network.name, []).extend(
            {
                "version": 6 if ":" in ip else 4,
                "addr": ip,
                "OS-EXT-IPS:type": kind,
                "OS-EXT-IPS-MAC:mac_addr": port.mac_address,
            }
            for kind, ips in kinds.items()
            for ip in ips
        )
    return addresses


def _shown(tenant: Tenant, servers: Iterable[Server]) -> Iterator[Json]:
    servers = list(servers)
    sizes, volumes = server_sizes(tenant), attachments.held(*servers)
    group_names = cache(lambda: dict(tenant.securitygroups.values_list("uuid", "name")))
    for server in servers:
        groups = (
            it for port in server.ports.all() for it in port.options.get("security_groups", ())
        )
        flavor = {key: sizes[server.flavor][key] for key in ("vcpus", "ram", "disk")}
        fault = {"code": 500, "message": server.fault}
        yield {
            **_USUAL,
            **{key: value for key, value in server.options.items() if key not in _UNSHOWN},
            **({"fault": fault} if server.status == "ERROR" else {}),
            "id": server.uuid,
            "name": server.name,
            "tenant_id": server.tenant_id,
            "status": server.status,
            "OS-EXT-STS:task_state": None if server.task in _UNREPORTED else server.task,
            "OS-EXT-STS:vm_state": vm_state(server),
            "flavor": {"original_name": sizes[server.flavor]["name"], **flavor},
            "image": {"id": server.image} if server.image else "",
            "addresses": _addresses(server),
            "security_groups": [{"name": group_names().get(it, it)} for it in groups],
            "accessIPv4": "",
            "accessIPv6": "",
            "os-extended-volumes:volumes_attached": [
                {key: it[key] for key in ("id", "delete_on_termination")}
                for it in volumes[server.uuid]
            ],
            "metadata": server.metadata,
            "tags": server.tags,
            "created": f"{server.created_at:%Y-%m-%dT%H:%M:%SZ}",
        }


@service.route("GET", "/servers")
@service.route("GET", "/servers/detail")
def list_servers(request: Request) -> Json:
    tags = {tag for each in request.query.get("tags", ()) for tag in each.split(",")}
    servers = _SERVERS.filter(tenant=request.tenant)
    # Match a substring. Nova takes a regular expression, which could run for ever.
    if name := request.query.get("name"):
        servers = servers.filter(name__contains=name[0])
    if statuses := request.query.get("status"):
        servers = servers.filter(status__in=[it.upper() for it in statuses])
    if flavor := request.query.get("flavor"):
        servers = servers.filter(flavor=find_flavor(request.tenant, flavor[0])["name"])
    if image := request.query.get("image"):
        servers = servers.filter(image=image[0])
    shown = list(_shown(request.tenant, (it for it in servers if tags.issubset(it.tags))))
    return {"servers": page(shown, request.query)}


@service.route("GET", "/servers/{}")
def show_server(request: Request, uuid: str) -> Json:
    return {"server": next(_shown(request.tenant, [find_server(request, uuid)]))}


@service.route("PUT", "/servers/{}", body={"server": {"name": str}})
def rename_server(request: Request, uuid: str) -> Json:
    server = find_server(request, uuid)
    server.name = request.body["server"]["name"]
    server.save()
    return {"server": next(_shown(request.tenant, [server]))}


@service.route("PUT", "/servers/{}/metadata", body={"metadata": {str: str}})
def replace_metadata(request: Request, uuid: str) -> Json:
    return _change_metadata(request, uuid, lambda old: request.body["metadata"])


@service.route("POST", "/servers/{}/metadata", body={"metadata": {str: str}})
def add_metadata(request: Request, uuid: str) -> Json:
    return _change_metadata(request, uuid, lambda old: old | request.body["metadata"])


@service.route("DELETE", "/servers/{}/metadata/{}", 204)
def delete_metadata(request: Request, uuid: str, key: str) -> None:
    if key not in find_server(request, uuid).metadata:
        raise Refusal(404, "Metadata item was not found")
    _change_metadata(request, uuid, lambda old: {it: old[it] for it in old if it != key})


def _change_metadata(request: Request, uuid: str, change: Callable[[Json], Json]) -> Json:
    find_unlocked(request, uuid)
    server = find_built(request, uuid, "update metadata")
    server.metadata = change(server.metadata)
    server.save()
    return {"metadata": server.metadata}


@service.route("PUT", "/servers/{}/tags", body={"tags": [str]})
def replace_tags(request: Request, uuid: str) -> Json:
    server = find_built(request, uuid, "update tag")
    server.tags = request.body["tags"]
    server.save()
    return {"tags": server.tags}


@service.route("DELETE", "/servers/{}", 204)
def delete_server(request: Request, uuid: str) -> None:
    if (server := find_unlocked(request, uuid)).task != "deleting":
        tasks.begin(server, "deleting", request.now)
