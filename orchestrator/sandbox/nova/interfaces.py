"""A server's ports, at boot and later."""

from orchestrator.json_bodies import Shape

from ..models import Port, Server, Tenant
from ..neutron.ports import make_port
from ..rest import Json, Refusal, Request
from .api import service
from .states import find_idle

_ATTACHMENT: Shape = {"port_id?": str, "net_id?": str, "fixed_ips?": [{"ip_address": str}]}


def connect(server: Server, wanted: str | list[Json], security_groups: list[str]) -> None:
    """Give a server the ports that the `networks` of its boot request ask for."""
    if isinstance(wanted, str):
        wanted = _usual(server.tenant) if wanted == "auto" else []
    for nic in wanted:
        if "port" in nic:
            _attach(server, nic["port"])
        elif "uuid" in nic:
            plug_in(server, nic, security_groups)
        else:
            raise Refusal(400, "Each of the networks needs a 'uuid' or a 'port'.")


def _usual(tenant: Tenant) -> list[Json]:
    own = list(tenant.networks.filter(is_external=False))
    if len(own) > 1 and not tenant.assume("one network for the servers that name none"):
        raise Refusal(
            409, "Multiple possible networks found, use a Network ID to be more specific."
        )
    return [{"uuid": network.uuid} for network in own[:1]]


def _attach(server: Server, port_id: str) -> Port:
    if (port := server.tenant.ports.filter(uuid=port_id).first()) is None:
        raise Refusal(400, f"Port id {port_id} could not be found.")
    if port.server or port.router:
        raise Refusal(409, f"Port {port_id} is still in use.")
    port.server = server
    port.save()
    return port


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
    if not port.addresses.exists():
        raise Refusal(
            400, f"Network {nic['uuid']} requires a subnet in order to boot instances on."
        )
    port.server, port.made_by_nova = server, True
    port.save()
    return port


@service.route("POST", "/servers/{}/os-interface", body={"interfaceAttachment": _ATTACHMENT})
def attach_interface(request: Request, uuid: str) -> Json:
    server = find_idle(request, uuid, "attach_interface")
    wanted = request.body["interfaceAttachment"]
    if "port_id" in wanted:
        port = _attach(server, wanted["port_id"])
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
    port = find_idle(request, uuid, "detach_interface").ports.filter(uuid=port_id)
    if not port.exists():
        raise Refusal(404, f"Port {port_id} is not attached")
    port.filter(made_by_nova=True).delete()
    port.update(server=None)
