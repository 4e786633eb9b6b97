import re
from ipaddress import ip_address, ip_network
from itertools import islice

from orchestrator.json_bodies import Shape

from ..models import Address, Network, Port, SecurityGroup, Subnet, Tenant
from ..rest import Json, Refusal, Request
from .api import find, invalid, readable, service

PORTS = Port.objects.select_related("network", "server").prefetch_related("addresses__subnet")
_MAC = re.compile(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}")
_OPTIONS = {
    "description": "",
    "device_id": "",
    "device_owner": "",
    "admin_state_up": True,
    "allowed_address_pairs": [],
    "port_security_enabled": True,
    "security_groups": [],
    "binding:vnic_type": "normal",
}
_FIELDS: dict[str, Shape] = {
    **{f"{name}?": type(default) for name, default in _OPTIONS.items()},
    "name?": str,
    "mac_address?": str,
    "security_groups?": [str],
    "allowed_address_pairs?": [{str: (str, None)}],
    "fixed_ips?": [{"subnet_id?": str, "ip_address?": str}],
}


def _port(port: Port) -> Json:
    fixed_ips = [{"subnet_id": it.subnet.uuid, "ip_address": it.ip} for it in port.addresses.all()]
    return {
        **_OPTIONS,
        **port.options,
        **({"device_id": port.server.uuid, "device_owner": "compute:nova"} if port.server else {}),
        "status": "ACTIVE" if port.server else "DOWN",
        "network_id": port.network.uuid,
        "mac_address": port.mac_address,
        "fixed_ips": fixed_ips,
        "tags": [],
    }


show = readable("port", PORTS, _port)


@service.route("POST", "/ports", 201, body={"port": {**_FIELDS, "network_id": str}})
def create_port(request: Request) -> Json:
    return {"port": show(make_port(request.tenant, request.body["port"]))}


@service.route("PUT", "/ports/{}", body={"port": _FIELDS})
def update_port(request: Request, uuid: str) -> Json:
    port = find(Port.objects.all(), request.tenant, uuid)
    _apply(port, request.body["port"])
    return {"port": show(port)}


@service.route("DELETE", "/ports/{}", 204)
def delete_port(request: Request, uuid: str) -> None:
    port = find(Port.objects.all(), request.tenant, uuid)
    if port.server:
        raise Refusal(403, "rule:delete_port is disallowed by policy", "PolicyNotAuthorized")
    port.delete()


def make_port(tenant: Tenant, fields: Json) -> Port:
    network = find(Network.objects.all(), tenant, fields["network_id"])
    if tenant.ports.count() >= tenant.max_ports:
        raise Refusal(409, "Quota exceeded for resources: ['port'].", "OverQuota")
    uuid = tenant.new_id()
    generated = f"fa:16:3e:{tenant.ids_issued.to_bytes(8)[-3:].hex(':')}"
    mac_address = _free_mac(network, fields.get("mac_address", generated))
    port = tenant.ports.create(uuid=uuid, network=network, mac_address=mac_address)
    filtered = fields.get("port_security_enabled", True)
    groups = [tenant.securitygroups.get(name="default").uuid] if filtered else []
    addresses = [{"subnet_id": subnet.uuid} for subnet in network.subnets.all()[:1]]
    _apply(port, {"fixed_ips": addresses, "security_groups": groups, **fields})
    return port


def _apply(port: Port, fields: Json) -> None:
    for uuid in fields.get("security_groups", ()):
        find(SecurityGroup.objects.all(), port.tenant, uuid)
    port.name = fields.get("name", port.name)
    port.options |= {name: fields[name] for name in _OPTIONS if name in fields}
    port.save()
    if "fixed_ips" in fields:
        held = {address.subnet_id: address.ip for address in port.addresses.all()}
        port.addresses.all().delete()
        for wanted in sorted(fields["fixed_ips"], key=lambda it: "ip_address" not in it):
            subnet = _subnet_for(port, wanted)
            # Asked for by subnet alone, a port keeps the address that it has there.
            ip = wanted.get("ip_address") or held.get(subnet.id) or _free_ip(subnet)
            held.pop(subnet.id, None)
            if subnet.addresses.filter(ip=ip).exists() or ip == str(ip_network(subnet.cidr)[1]):
                message = f"IP address {ip} already allocated in subnet {subnet.uuid}"
                raise Refusal(409, message, "IpAddressAlreadyAllocated")
            Address.objects.create(port=port, subnet=subnet, ip=ip)


def _free_mac(network: Network, written: str) -> str:
    if not _MAC.fullmatch(mac := written.lower().replace("-", ":")):
        raise invalid("mac_address", f"'{written}' is not a valid MAC address")
    if network.ports.filter(mac_address=mac).exists():
        message = f"Unable to complete operation for network {network.uuid}."
        raise Refusal(409, f"{message} The mac address {mac} is in use.", "MacAddressInUse")
    return mac


def _subnet_for(port: Port, wanted: Json) -> Subnet:
    subnets = port.network.subnets.all()
    choices = (
        [find(subnets, port.tenant, wanted["subnet_id"])] if "subnet_id" in wanted else subnets
    )
    if "ip_address" not in wanted:
        return choices[0]
    try:
        ip = ip_address(wanted["ip_address"])
    except ValueError:
        raise invalid("fixed_ips", f"'{wanted['ip_address']}' is not a valid IP address") from None
    for subnet in choices:
        if ip in ip_network(subnet.cidr):
            return subnet
    message = f"IP address {ip} is not a valid IP for any of the subnets on the specified network."
    raise Refusal(400, message, "InvalidIpForNetwork")


def _free_ip(subnet: Subnet) -> str:
    taken = set(subnet.addresses.values_list("ip", flat=True))
    for ip in map(str, islice(ip_network(subnet.cidr).hosts(), 1, None)):  # past the gateway
        if ip not in taken:
            return ip
    message = f"No more IP addresses available on network {subnet.network.uuid}."
    raise Refusal(409, message, "IpAddressGenerationFailure")
