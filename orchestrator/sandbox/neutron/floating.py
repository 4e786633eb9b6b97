from django.db.models import Q

from ..models import Address, FloatingIP, Origin, Port, Router, Tenant
from ..rest import Json, Refusal
from .addresses import assign
from .api import TEXT_OR_NULL, Collection, bad_request, require_admin
from .networks import NETWORKS, is_external
from .ports import PORTS


def floating_addresses(port: Port) -> list[str]:
    """A port's floating IPs. Needs no query if `addresses__floating_ips` is prefetched."""
    return [it.name for address in port.addresses.all() for it in address.floating_ips.all()]


def _floating_ip(floating: FloatingIP) -> Json:
    fixed = floating.fixed
    return {
        "floating_ip_address": floating.name,
        "floating_network_id": floating.network.uuid,
        "status": "ACTIVE" if fixed else "DOWN",
        "fixed_ip_address": fixed and fixed.ip,
        "port_id": fixed and fixed.port and fixed.port.uuid,
        "router_id": fixed and floating.router and floating.router.uuid,
    }


FLOATING_IPS = Collection(
    "floatingip",
    FloatingIP.objects.select_related("network", "router", "fixed__port"),
    _floating_ip,
    lambda tenant: tenant.max_floating_ips,
    filters={
        "port_id": lambda tenant, ids: Q(fixed__port__tenant=tenant, fixed__port__uuid__in=ids)
    },
    changeable={"port_id?": TEXT_OR_NULL, "fixed_ip_address?": TEXT_OR_NULL},
    fixed={"floating_network_id": str, "subnet_id?": str, "floating_ip_address?": str},
)


@FLOATING_IPS.creates
def _make_floating_ip(tenant: Tenant, fields: Json) -> FloatingIP:
    network = NETWORKS.find(tenant, fields["floating_network_id"])
    if not is_external(network):
        raise bad_request("floatingip", f"Network {network.uuid} is not a valid external network")
    wish = {"subnet_id": fields["subnet_id"]} if "subnet_id" in fields else {}
    if "floating_ip_address" in fields:
        require_admin(tenant, "rule:create_floatingip:floating_ip_address")
        wish["ip_address"] = fields["floating_ip_address"]
    floating = FLOATING_IPS.add(tenant, fields, network=network)
    assign(floating, network, [wish | {"ip_version": 4}])
    _associate(floating, fields)
    return floating


@FLOATING_IPS.updates
def _associate(floating: FloatingIP, fields: Json) -> None:
    floating.name = floating.addresses.get().ip
    if port_id := fields.get("port_id"):
        port = PORTS.find(floating.tenant, port_id)
        fixed = floating.fixed = fixed_address(port, fields.get("fixed_ip_address"))
        floating.router = router_between(floating, fixed, port)
        if fixed.floating_ips.filter(network=floating.network).exclude(id=floating.id).exists():
            message = (
                f"Cannot associate floating IP {floating.name} ({floating.uuid}) with port "
                f"{port.uuid} using fixed IP {fixed.ip}, as that fixed IP already has a "
                f"floating IP on external network {floating.network.uuid}."
            )
            raise Refusal(409, message, "FloatingIPPortAlreadyAssociated")
    elif fields.get("fixed_ip_address"):
        raise bad_request("floatingip", "fixed_ip_address cannot be specified without a port_id")
    elif "port_id" in fields:
        floating.fixed = floating.router = None
    floating.save()


def fixed_address(port: Port, ip: str | None) -> Address:
    choices = [it for it in port.addresses.all() if "." in it.ip and ip in (None, it.ip)]
    if len(choices) == 1:
        return choices[0]
    if ip and port.origin == Origin.STUB:
        assign(
            port, port.network, [{"ip_address": it} for it in (*map(str, port.addresses.all()), ip)]
        )
        return port.addresses.latest("id")
    if ip:
        raise bad_request("floatingip", f"Port {port.uuid} does not have fixed ip {ip}")
    if choices:
        reason = "has multiple fixed IPv4 addresses. Must provide a specific IPv4 address"
        raise bad_request("floatingip", f"Port {port.uuid} {reason} when assigning a floating IP")
    reason = f"Cannot add floating IP to port {port.uuid} that has no fixed IPv4 addresses"
    raise bad_request("floatingip", reason)


def router_between(floating: FloatingIP, fixed: Address, port: Port) -> Router | None:
    """The router from the port's subnet to the external network. None if the route is assumed."""
    subnet, outside = fixed.subnet, floating.network
    what = f"a route from the subnet '{subnet}' to the network '{outside}'"
    routers = list(floating.tenant.routers.filter(ports__addresses__subnet=subnet))
    for router in routers:
        if router.gateway == outside:
            return router
    for router in routers:
        # A stub network may stand for the other one, named by its id.
        is_alias = router.gateway and Origin.STUB in (router.gateway.origin, outside.origin)
        if is_alias or router.assumes(what):
            return router
    if subnet.assumes(what):
        return None
    message = (
        f"External network {outside.uuid} is not reachable from subnet {subnet.uuid}.  "
        f"Therefore, cannot associate Port {port.uuid} with a Floating IP."
    )
    raise Refusal(404, message, "ExternalGatewayForFloatingIPNotFound")
