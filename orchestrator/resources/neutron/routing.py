"""Router interfaces, gateways and routes. As in Heat, their ids start with "ROUTER_ID:"."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from ipaddress import ip_address, ip_interface

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError, NotFound
from orchestrator.cloud.listings import Listable

from ..base import Claim, Phase, Properties, Seen, Target
from ..contract.protocols import AltersOthers, DeletesBeforeReplace
from ..schema import String
from .base import PORTS_OF_DEVICES, Link, list_ports
from .values import Formatted, exactly_one

_ROUTER = String("A router's name or id.", required=True, refers_to="router")
_ROUTED_SUBNET = """
        net: {type: OS::Neutron::Net}
        subnet:
          type: OS::Neutron::Subnet
          properties: {network: {get_resource: net}, cidr: 10.72.0.0/24}
        router: {type: OS::Neutron::Router}"""

_ROUTERS = Listable("network", "/routers", "routers")


class _OnRouter(Link, AltersOthers, DeletesBeforeReplace):
    def altered_ids(self, target: Target) -> Collection[str]:
        return [router_id_of(target.id)]

    def listed_as(self, physical_id: str) -> Sequence[tuple[Listable, str]]:
        return [(it, router_id_of(physical_id)) for it in (_ROUTERS, PORTS_OF_DEVICES)]

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return old == new


class RouterInterface(_OnRouter):
    """Connects a router to a subnet, at the subnet's gateway address or through a port."""

    name = "OS::Neutron::RouterInterface"
    properties = {
        "router": String(
            "A router's name or id.", required=True, formerly="router_id", refers_to="router"
        ),
        "subnet": String("A subnet's name or id.", formerly="subnet_id", refers_to="subnet"),
        "port": String(
            "A port's name or id. It goes with the interface.", formerly="port_id", refers_to="port"
        ),
    }
    provides = "routes"
    example = f"""{_ROUTED_SUBNET}
        it:
          type: OS::Neutron::RouterInterface
          properties: {{router: {{get_resource: router}}, subnet: {{get_resource: subnet}}}}
    """

    def validate(self, properties: Properties) -> None:
        exactly_one(properties, "subnet", "port")

    def claims(self, properties: Properties) -> Iterable[Claim]:
        yield Claim("gateway address", (properties.get("subnet"),))
        yield Claim("port", (properties.get("port"),))

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        """Delete first for the same subnet, which has one gateway address.

        Not for a port, which would be deleted with the old interface.
        """
        return bool(old.get("subnet")) and old["subnet"] == new.get("subnet")

    def altered_ids(self, target: Target) -> Collection[str]:
        return list(_interface(target.id).values())

    def identify(self, target: Target) -> str:
        wanted, id_of = target.properties, target.cloud.id_of
        kind = "subnet" if wanted.get("subnet") else "port"
        return f"{id_of('router', wanted['router'])}:{kind}_id={id_of(kind, wanted[kind])}"

    def create(self, target: Target) -> Seen:
        made = self.identify(target)
        call_router(target, made, "/add_router_interface", _interface(made))
        return Seen(Phase.BUSY, made)

    def observe(self, target: Target) -> Seen | None:
        (wanted,) = _interface(target.id).values()
        for port in list_ports(target, device_id=router_id_of(target.id)):
            if wanted in (port["id"], *(it["subnet_id"] for it in port["fixed_ips"])):
                return Seen(id=target.id)
        return None

    def delete(self, target: Target) -> None:
        with suppress(NotFound):
            call_router(target, target.id, "/remove_router_interface", _interface(target.id))


ROUTED_EXAMPLE = RouterInterface.example.replace(" it:", " interface:").rstrip()


class RouterGateway(_OnRouter):
    """Connects a router to an external network, as a router's `external_gateway_info` does."""

    name = "OS::Neutron::RouterGateway"
    properties = {
        "router_id": _ROUTER,
        "network": String(
            "An external network's name or id.",
            required=True,
            formerly="network_id",
            refers_to="external_network",
        ),
    }
    unique = ("router_id",)
    provides = "routes"
    awaits = ("addresses",)
    example = """
        router: {type: OS::Neutron::Router}
        it:
          type: OS::Neutron::RouterGateway
          properties: {router_id: {get_resource: router}, network: {get_param: external_network}}
    """

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return bool(old["router_id"] == new["router_id"])

    def identify(self, target: Target) -> str:
        wanted, cloud = target.properties, target.cloud
        router = cloud.id_of("router", wanted["router_id"])
        return f"{router}:{cloud.id_of('external_network', wanted['network'])}"

    def create(self, target: Target) -> Seen:
        made = self.identify(target)
        gateway = {"network_id": made.partition(":")[2]}
        call_router(target, made, "", {"router": {"external_gateway_info": gateway}})
        return Seen(Phase.BUSY, made)

    def observe(self, target: Target) -> Seen | None:
        gateway = get_router(target, target.id).get("external_gateway_info") or {}
        is_there = gateway.get("network_id") == target.id.partition(":")[2]
        return Seen(id=target.id) if is_there else None

    def delete(self, target: Target) -> None:
        if self.observe(target):
            call_router(target, target.id, "", {"router": {"external_gateway_info": {}}})


class ExtraRoute(_OnRouter):
    """A static route of a router."""

    name = "OS::Neutron::ExtraRoute"
    properties = {
        "router_id": _ROUTER,
        "destination": Formatted("The addresses it is for.", format="ip_or_cidr", required=True),
        "nexthop": Formatted("Where it sends them.", format="ip_addr", required=True),
    }
    awaits = ("routes",)
    example = f"""{ROUTED_EXAMPLE}
        it:
          type: OS::Neutron::ExtraRoute
          properties:
            router_id: {{get_resource: router}}
            destination: 10.73.0.0/16
            nexthop: 10.72.0.9
    """

    def claims(self, properties: Properties) -> Iterable[Claim]:
        yield route_claim(properties.get("router_id"), properties)

    def identify(self, target: Target) -> str:
        router_id = target.cloud.id_of("router", target.properties["router_id"])
        return f"{router_id}:{spell_route(target.properties)}"

    def create(self, target: Target) -> Seen:
        if _routes(target, made := self.identify(target)):
            raise CloudError("The router has that route already.")
        route = {name: target.properties[name] for name in ("destination", "nexthop")}
        call_router(target, made, "/add_extraroutes", {"router": {"routes": [route]}})
        return Seen(Phase.BUSY, made)

    def observe(self, target: Target) -> Seen | None:
        return Seen(id=target.id) if _routes(target, target.id) else None

    def delete(self, target: Target) -> None:
        if routes := _routes(target, target.id):
            call_router(target, target.id, "/remove_extraroutes", {"router": {"routes": routes}})


def route_claim(router: str | None, route: Json) -> Claim:
    return Claim("route", (router, route.get("destination"), route.get("nexthop")))


def router_id_of(link: str) -> str:
    return link.partition(":")[0]


def get_router(target: Target, link: str) -> Json:
    """The link's router, or an empty dict if it is gone."""
    found = target.cloud.network.get_if_present(f"/routers/{router_id_of(link)}")
    return found["router"] if found else {}


def call_router(target: Target, link: str, action: str, body: Json) -> None:
    target.cloud.network.put(f"/routers/{router_id_of(link)}{action}", body)


def _interface(link: str) -> dict[str, str]:
    key, _, value = link.partition(":")[2].rpartition("=")
    return {key or "subnet_id": value}


def _routes(target: Target, link: str) -> list[Json]:
    routes = get_router(target, link).get("routes", ())
    return [route for route in routes if spell_route(route) == link.partition(":")[2]]


def spell_route(route: Json) -> str:
    return f"{ip_interface(route['destination'])}:{ip_address(route['nexthop'])}"
