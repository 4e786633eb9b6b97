from ipaddress import ip_address, ip_network

from orchestrator.json_bodies import Shape

from ..models import Address, Origin, Port, Router, Subnet, Tenant
from ..rest import Json, Refusal, Request
from .addresses import FIXED_IPS, assign, show_addresses, usual_addresses
from .api import Collection, bad_request, require_admin, service
from .networks import NETWORKS, is_external
from .ports import PORTS, make_port
from .subnets import ROUTES, SUBNETS, parse_block, parse_ip

_GATEWAY: Shape = {"network_id?": str, "enable_snat?": bool, "external_fixed_ips?": FIXED_IPS}
_INTERFACE: Shape = {"subnet_id?": str, "port_id?": str}


def _router(router: Router) -> Json:
    gateway = router.gateway and {
        "network_id": router.gateway.uuid,
        "external_fixed_ips": show_addresses(router),
        "enable_snat": router.options["external_gateway_info"].get("enable_snat", True),
    }
    return {"status": "ACTIVE", "external_gateway_info": gateway}


ROUTERS = Collection(
    "router",
    Router.objects.select_related("gateway").prefetch_related("addresses__subnet"),
    _router,
    lambda tenant: tenant.max_routers,
    options={
        "admin_state_up": True,
        "external_gateway_info": None,
        "routes": [],
        "availability_zone_hints": [],
    },
    changeable={"external_gateway_info?": (_GATEWAY, None), "routes?": ROUTES},
    fixed={"availability_zone_hints?": [str]},
    for_admins=("distributed", "ha"),
)


@ROUTERS.creates
def make_router(tenant: Tenant, fields: Json) -> Router:
    router = ROUTERS.add(tenant, fields)
    _apply(router, fields)
    return router


@ROUTERS.updates
def _apply(router: Router, fields: Json) -> None:
    if "external_gateway_info" in fields:
        _set_gateway(router, fields["external_gateway_info"] or {})
    for route in fields.get("routes", ()):
        parse_block(route["destination"], "routes")
        hop = parse_ip(route["nexthop"], "routes")
        subnets = [it.subnet for it in (*router.addresses.all(), *_inside(router))]
        is_unknown = any(it.origin == Origin.STUB for it in (router, *subnets))
        if not (is_unknown or any(hop in ip_network(it.cidr) for it in subnets)):
            message = f"Invalid format for routes: {[route]}, the nexthop is not connected"
            raise Refusal(400, f"{message} with router", "InvalidRoutes")


def _set_gateway(router: Router, gateway: Json) -> None:
    for name in sorted(gateway.keys() & {"enable_snat", "external_fixed_ips"}):
        require_admin(router.tenant, f"rule:update_router:external_gateway_info:{name}")
    network = NETWORKS.find(router.tenant, gateway.get("network_id", "")) if gateway else None
    if network and not is_external(network):
        raise bad_request("router", f"Network {network.uuid} is not an external network")
    if (
        (old := router.gateway)
        and old != network
        and router.floating_ips.exclude(fixed=None).exists()
    ):
        message = (
            f"Gateway cannot be updated for router {router.uuid}, since a gateway to external "
            f"network {old.uuid} is required by one or more floating IPs."
        )
        raise Refusal(409, message, "RouterExternalGatewayInUseByFloatingIp")
    router.gateway = network
    router.save()
    if network:
        assign(router, network, gateway.get("external_fixed_ips") or usual_addresses(network))
    else:
        router.addresses.all().delete()


@ROUTERS.deletes
def _check_unused(router: Router) -> None:
    if ports := ", ".join(port.uuid for port in router.ports.all()):
        raise Refusal(409, f"Router {router.uuid} has ports still attached: {ports}", "RouterInUse")


@service.route("PUT", "/routers/{}/add_router_interface", body=_INTERFACE)
def add_interface(request: Request, uuid: str) -> Json:
    router = ROUTERS.find(request.tenant, uuid)
    if _way(request.body) == "subnet_id":
        return _interface(connect(router, SUBNETS.find(request.tenant, request.body["subnet_id"])))
    port = PORTS.find(request.tenant, request.body["port_id"])
    if device := port.router or port.server:
        message = f"Unable to complete operation on port {port.uuid} for network"
        owner = f"Port already has an attached device {device.uuid}."
        raise Refusal(409, f"{message} {port.network.uuid}. {owner}", "PortInUse")
    if not (addresses := port.addresses.all()):
        raise bad_request("router", "Router port must have at least one fixed IP")
    for address in addresses:
        _check_room(router, address.subnet)
    port.router = router
    port.save()
    return _interface(port)


def connect(router: Router, subnet: Subnet) -> Port:
    if not (gateway := SUBNETS.option(subnet, "gateway_ip")):
        raise bad_request("router", "Subnet for router interface must have a gateway IP")
    _check_room(router, subnet)
    address = {"subnet_id": subnet.uuid, "ip_address": gateway}
    is_taken = subnet.addresses.filter(ip=gateway).exists()
    if is_taken and subnet.assumes(f"that the subnet '{subnet}' has no router yet"):
        del address["ip_address"]
    fields = {"network_id": subnet.network.uuid, "fixed_ips": [address]}
    port = make_port(router.tenant, fields | {"port_security_enabled": False})
    port.router = router
    port.save()
    return port


@service.route("PUT", "/routers/{}/remove_router_interface", body=_INTERFACE)
def remove_interface(request: Request, uuid: str) -> Json:
    router, way = ROUTERS.find(request.tenant, uuid), _way(request.body)
    lookup = "addresses__subnet__uuid" if way == "subnet_id" else "uuid"
    if (port := router.ports.filter(**{lookup: request.body[way]}).first()) is None:
        message = f"Router {uuid} has no interface with {way} {request.body[way]}"
        raise Refusal(404, message, "RouterInterfaceNotFound")
    hops = [ip_address(route["nexthop"]) for route in ROUTERS.option(router, "routes")]
    for subnet in (address.subnet for address in port.addresses.all()):
        needed = (
            f"Router interface for subnet {subnet.uuid} on router {uuid} cannot be deleted, "
            "as it is required by one or more"
        )
        if router.floating_ips.filter(fixed__subnet=subnet).exists():
            raise Refusal(409, f"{needed} floating IPs.", "RouterInterfaceInUseByFloatingIP")
        if any(hop in ip_network(subnet.cidr) for hop in hops):
            raise Refusal(409, f"{needed} routes.", "RouterInterfaceInUseByRoute")
    removed = _interface(port)
    port.delete()
    return removed


@service.route("PUT", "/routers/{}/add_extraroutes", body={"router": {"routes": ROUTES}})
def add_routes(request: Request, uuid: str) -> Json:
    return _change_routes(request, uuid, request.body["router"]["routes"])


@service.route("PUT", "/routers/{}/remove_extraroutes", body={"router": {"routes": ROUTES}})
def remove_routes(request: Request, uuid: str) -> Json:
    return _change_routes(request, uuid, [])


def _change_routes(request: Request, uuid: str, added: list[Json]) -> Json:
    router, named = ROUTERS.find(request.tenant, uuid), request.body["router"]["routes"]
    _apply(router, {"routes": added})
    others = [route for route in ROUTERS.option(router, "routes") if route not in named]
    ROUTERS.store(router, {"routes": others + added})
    return {"router": ROUTERS.show(router)}


def _way(body: Json) -> str:
    if len(ways := [it for it in ("subnet_id", "port_id") if it in body]) != 1:
        raise bad_request("router", "Either subnet_id or port_id must be specified")
    return ways[0]


def _inside(router: Router) -> list[Address]:
    return list(Address.objects.filter(port__router=router).select_related("subnet"))


def _check_room(router: Router, subnet: Subnet) -> None:
    for other in (address.subnet for address in _inside(router)):
        if other == subnet:
            raise bad_request("router", f"Router already has a port on subnet {subnet.uuid}")
        if ip_network(other.cidr).overlaps(ip_network(subnet.cidr)):
            one, another = (f"{it.cidr} of subnet {it.uuid}" for it in (subnet, other))
            raise bad_request("router", f"Cidr {one} overlaps with cidr {another}")


def _interface(port: Port) -> Json:
    subnets = [address.subnet.uuid for address in port.addresses.all()]
    return {
        "id": port.router and port.router.uuid,
        "port_id": port.uuid,
        "network_id": port.network.uuid,
        "subnet_id": next(iter(subnets), None),
        "subnet_ids": subnets,
    }
