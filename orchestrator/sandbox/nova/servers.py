"""Reading and changing servers that exist."""

from orchestrator.json_bodies import Shape

from ..models import Server
from ..rest import Json, Refusal, Request, page
from . import tasks
from .api import FLAVORS, find_flavor, service
from .boot import ZONE, attach, find_image, plug_in
from .quotas import check_room, demand

_SERVERS = Server.objects.prefetch_related("ports__addresses", "ports__network")
_UNREPORTED = ("", "confirming")
_VM_STATES = {
    "BUILD": "building",
    "VERIFY_RESIZE": "resized",
    "RESIZE": "active",
    "REBUILD": "active",
}
_ACTIONS: Shape = {"rebuild?": {"imageRef": str}, "resize?": {"flavorRef": str}}
_ATTACHMENT: Shape = {"port_id?": str, "net_id?": str, "fixed_ips?": [{"ip_address": str}]}


def _vm_state(server: Server) -> str:
    return _VM_STATES.get(server.status, server.status.lower())


def _show(server: Server) -> Json:
    addresses: dict[str, list[Json]] = {}
    for port in server.ports.all() if server.status != "BUILD" else ():
        details = {"OS-EXT-IPS:type": "fixed", "OS-EXT-IPS-MAC:mac_addr": port.mac_address}
        found = [{"version": 4, "addr": it.ip, **details} for it in port.addresses.all()]
        addresses.setdefault(port.network.name, []).extend(found)
    flavor = {key: FLAVORS[server.flavor][key] for key in ("vcpus", "ram", "disk")}
    return {
        **server.options,
        **({"fault": {"code": 500, "message": server.fault}} if server.status == "ERROR" else {}),
        "id": server.uuid,
        "name": server.name,
        "tenant_id": server.tenant_id,
        "status": server.status,
        "OS-EXT-STS:task_state": None if server.task in _UNREPORTED else server.task,
        "OS-EXT-STS:vm_state": _vm_state(server),
        "OS-EXT-AZ:availability_zone": ZONE,
        "flavor": {"original_name": server.flavor, **flavor},
        "image": {"id": server.image},
        "addresses": addresses,
        "accessIPv4": "",
        "accessIPv6": "",
        "key_name": None,
        "metadata": server.metadata,
        "tags": server.tags,
        "created": f"{server.created_at:%Y-%m-%dT%H:%M:%SZ}",
    }


def _find(request: Request, uuid: str) -> Server:
    if (server := request.tenant.servers.filter(uuid=uuid).first()) is None:
        raise Refusal(404, f"Instance {uuid} could not be found.")
    return server


def _find_idle(request: Request, uuid: str, verb: str, status: str = "ACTIVE") -> Server:
    server = _find(request, uuid)
    if server.task or server.status != status:
        is_only_busy = server.status == status
        state = f"task_state {server.task}" if is_only_busy else f"vm_state {_vm_state(server)}"
        raise Refusal(409, f"Cannot '{verb}' instance {uuid} while it is in {state}")
    return server


@service.route("GET", "/servers")
@service.route("GET", "/servers/detail")
def list_servers(request: Request) -> Json:
    tags = {tag for each in request.query.get("tags", ()) for tag in each.split(",")}
    servers = _SERVERS.filter(tenant=request.tenant)
    if name := request.query.get("name"):  # Nova reads a regular expression, which may never end
        servers = servers.filter(name__contains=name[0])
    if statuses := request.query.get("status"):
        servers = servers.filter(status__in=[it.upper() for it in statuses])
    if flavor := request.query.get("flavor"):
        servers = servers.filter(flavor=find_flavor(flavor[0])["name"])
    if image := request.query.get("image"):
        servers = servers.filter(image=image[0])
    shown = [_show(server) for server in servers if tags.issubset(server.tags)]
    return {"servers": page(shown, request.query)}


@service.route("GET", "/servers/{}")
def show_server(request: Request, uuid: str) -> Json:
    return {"server": _show(_find(request, uuid))}


@service.route("PUT", "/servers/{}", body={"server": {"name": str}})
def rename_server(request: Request, uuid: str) -> Json:
    server = _find(request, uuid)
    server.name = request.body["server"]["name"]
    server.save()
    return {"server": _show(server)}


@service.route("PUT", "/servers/{}/metadata", body={"metadata": {str: str}})
def replace_metadata(request: Request, uuid: str) -> Json:
    server = _find_idle(request, uuid, "update metadata")
    server.metadata = request.body["metadata"]
    server.save()
    return {"metadata": server.metadata}


@service.route("PUT", "/servers/{}/tags", body={"tags": [str]})
def replace_tags(request: Request, uuid: str) -> Json:
    server = _find_idle(request, uuid, "update tag")
    server.tags = request.body["tags"]
    server.save()
    return {"tags": server.tags}


@service.route("DELETE", "/servers/{}", 204)
def delete_server(request: Request, uuid: str) -> None:
    if (server := _find(request, uuid)).task != "deleting":
        tasks.begin(server, "deleting", request.now)


@service.route("POST", "/servers/{}/action", 202, body=_ACTIONS)
def act(request: Request, uuid: str) -> None:
    if len(request.body) != 1:
        raise Refusal(400, "The body must name exactly one action.")
    ((verb, arguments),) = request.body.items()
    if verb == "suspend":
        tasks.begin(_find_idle(request, uuid, verb), "suspending", request.now)
    elif verb == "resume":
        tasks.begin(_find_idle(request, uuid, verb, "SUSPENDED"), "resuming", request.now)
    elif verb == "rebuild":
        server = _find_idle(request, uuid, verb)
        server.image = find_image(arguments["imageRef"])
        tasks.begin(server, "rebuilding", request.now)
    elif verb == "resize":
        _resize(_find_idle(request, uuid, verb), find_flavor(arguments["flavorRef"]), request)
    elif verb == "confirmResize":
        tasks.begin(_find_idle(request, uuid, verb, "VERIFY_RESIZE"), "confirming", request.now)
    else:
        raise Refusal(400, f"There is no such action: {verb}")


def _resize(server: Server, flavor: Json, request: Request) -> None:
    if flavor["name"] == server.flavor:
        raise Refusal(400, "When resizing, instances must change flavor!")
    before, after = demand(server.flavor), demand(flavor["name"])
    check_room(request.tenant, {name: after[name] - before[name] for name in after})
    server.flavor = flavor["name"]
    tasks.begin(server, "resize_migrating", request.now)


@service.route("POST", "/servers/{}/os-interface", body={"interfaceAttachment": _ATTACHMENT})
def attach_interface(request: Request, uuid: str) -> Json:
    server = _find_idle(request, uuid, "attach_interface")
    wanted = request.body["interfaceAttachment"]
    if "port_id" in wanted:
        port = attach(server, wanted["port_id"])
    elif "net_id" in wanted:
        nic = {"uuid": wanted["net_id"]}
        if wanted.get("fixed_ips"):
            nic["fixed_ip"] = wanted["fixed_ips"][0]["ip_address"]
        port = plug_in(server, nic, [])
    else:
        raise Refusal(400, "An interface needs a 'port_id' or a 'net_id'.")
    return {"interfaceAttachment": {"port_id": port.uuid, "net_id": port.network.uuid}}


@service.route("DELETE", "/servers/{}/os-interface/{}", 202)
def detach_interface(request: Request, uuid: str, port_id: str) -> None:
    port = _find(request, uuid).ports.filter(uuid=port_id)
    if not port.exists():
        raise Refusal(404, f"Port {port_id} is not attached")
    port.filter(made_by_nova=True).delete()
    port.update(server=None)
