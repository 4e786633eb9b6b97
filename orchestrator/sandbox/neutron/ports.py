import re

from django.db.models import Q

from ..models import Network, Port, Tenant
from ..rest import Json, Refusal
from .addresses import FIXED_IPS, assign, show_addresses, usual_addresses
from .api import TEXT_OR_NULL, Collection, invalid, require_admin
from .networks import NETWORKS
from .security import DEFAULT_GROUP, GROUPS
from .subnets import parse_block

INTERFACE = "network:router_interface"
_MAC = re.compile(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}")


def _port(port: Port) -> Json:
    device, owner = (port.router, INTERFACE) if port.router else (port.server, "compute:nova")
    return {
        **({"device_id": device.uuid, "device_owner": owner} if device else {}),
        "status": "ACTIVE" if device else "DOWN",
        "network_id": port.network.uuid,
        "mac_address": port.mac_address,
        "fixed_ips": show_addresses(port),
    }


def _of_devices(tenant: Tenant, ids: list[str]) -> Q:
    of_servers = Port.objects.filter(server__tenant=tenant, server__uuid__in=ids)
    is_named = Q(router__uuid__in=ids) | Q(options__device_id__in=ids)
    others = tenant.ports.filter(is_named, server=None)
    return Q(id__in=of_servers.order_by().values("id").union(others.order_by().values("id")))


PORTS = Collection(
    "port",
    Port.objects.select_related("network", "server", "router").prefetch_related(
        "addresses__subnet"
    ),
    _port,
    lambda tenant: tenant.max_ports,
    filters={"device_id": _of_devices},
    options={
        "device_id": "",
        "device_owner": "",
        "admin_state_up": True,
        "allowed_address_pairs": [],
        "port_security_enabled": True,
        "security_groups": [],
        "extra_dhcp_opts": [],
        "binding:vnic_type": "normal",
        "qos_policy_id": None,
    },
    changeable={
        "security_groups?": [str],
        "allowed_address_pairs?": [{"ip_address": str, "mac_address?": TEXT_OR_NULL}],
        "fixed_ips?": FIXED_IPS,
        "qos_policy_id?": TEXT_OR_NULL,
    },
    fixed={"network_id": str, "mac_address?": str},
    for_admins=("binding:profile", "binding:host_id"),
)


@PORTS.creates
def make_port(tenant: Tenant, fields: Json) -> Port:
    network = NETWORKS.find(tenant, fields["network_id"])
    _check_policy(network, "create", fields)
    generated = f"fa:16:3e:{(tenant.ids_issued + 1).to_bytes(8)[-3:].hex(':')}"
    mac_address = _free_mac(network, fields.get("mac_address", generated))
    usual = NETWORKS.option(network, "port_security_enabled")
    is_filtered = fields.get("port_security_enabled", usual)
    if not is_filtered and fields.get("security_groups"):
        message = (
            "Port security must be enabled and port must have an IP address "
            "in order to use security groups."
        )
        raise Refusal(400, message, "PortSecurityAndIPRequiredForSecurityGroups")
    groups = tenant.securitygroups.filter(name=DEFAULT_GROUP) if is_filtered else ()
    fields = {
        "fixed_ips": usual_addresses(network),
        "security_groups": [group.uuid for group in groups],
        "port_security_enabled": is_filtered,
        **fields,
    }
    port = PORTS.add(tenant, fields, network=network, mac_address=mac_address)
    _apply(port, fields)
    return port


@PORTS.updates
def _change(port: Port, fields: Json) -> None:
    _check_policy(port.network, "update", fields)
    _apply(port, fields)


def _check_policy(network: Network, action: str, fields: Json) -> None:
    """Refuse the port fields that only an administrator may set on another project's network."""
    owner = network.options.get("tenant_id", network.tenant_id)
    reserved = fields.keys() & {"allowed_address_pairs", "mac_address", "port_security_enabled"}
    names_address = any("ip_address" in it for it in fields.get("fixed_ips", ()))
    if "fixed_ips" in fields and (action == "update" or names_address):
        reserved.add("fixed_ips")
    if reserved and owner != network.tenant_id:
        require_admin(network.tenant, f"rule:{action}_port:{min(reserved)}")


def _apply(port: Port, fields: Json) -> None:
    for uuid in fields.get("security_groups", ()):
        GROUPS.find(port.tenant, uuid)
    for pair in fields.get("allowed_address_pairs", ()):
        parse_block(pair["ip_address"], "allowed_address_pairs")
    if not PORTS.option(port, "port_security_enabled"):
        if PORTS.option(port, "security_groups"):
            message = (
                "Port has security group associated. "
                "Cannot disable port security or IP address until security group is removed."
            )
            raise Refusal(409, message, "PortSecurityPortHasSecurityGroup")
        if PORTS.option(port, "allowed_address_pairs"):
            message = (
                "Port Security must be enabled in order to have allowed address pairs on a port."
            )
            raise Refusal(409, message, "AddressPairAndPortSecurityRequired")
    if "fixed_ips" in fields:
        assign(port, port.network, fields["fixed_ips"])


@PORTS.deletes
def _check_unused(port: Port) -> None:
    if port.server:
        raise Refusal(403, "rule:delete_port is disallowed by policy", "PolicyNotAuthorized")
    if port.router:
        message = f"Port {port.uuid} cannot be deleted directly via the port API"
        raise Refusal(409, f"{message}: has device owner {INTERFACE}.", "ServicePortInUse")


def _free_mac(network: Network, written: str) -> str:
    if not _MAC.fullmatch(mac := written.lower().replace("-", ":")):
        raise invalid("mac_address", f"'{written}' is not a valid MAC address")
    if network.ports.filter(mac_address=mac).exists():
        message = f"Unable to complete operation for network {network.uuid}."
        raise Refusal(409, f"{message} The mac address {mac} is in use.", "MacAddressInUse")
    return mac
