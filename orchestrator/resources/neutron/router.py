from collections.abc import Collection

from orchestrator.cloud.client import Cloud, Json
from orchestrator.language.problems import Unacceptable

from ..base import Properties, Seen, Target, may_set
from ..schema import Boolean, List, Map, String
from .base import NeutronType, place_on_agents
from .values import (
    ADMIN_STATE,
    IP_ADDRESS,
    NAME,
    OWNER,
    TAGS,
    VALUE_SPECS,
    exclusive,
    fixed_ips,
)

_AGENTS = ("l3_agent_id", "l3_agent_ids")
_GATEWAY = {
    "network": String(
        "An external network's name or id.",
        required=True,
        in_place=True,
        refers_to="external_network",
    ),
    "enable_snat": Boolean("Whether it translates source addresses.", in_place=True),
    "external_fixed_ips": List(
        "Its addresses on that network.",
        of=Map(fields={"subnet": String(refers_to="subnet"), "ip_address": IP_ADDRESS}),
        in_place=True,
        computed=True,
    ),
}


class Router(NeutronType):
    """Joins subnets to each other, and to an external network."""

    name = "OS::Neutron::Router"
    path, envelope = "/routers", "router"
    findable_as = "router"
    properties = {
        "name": NAME,
        "external_gateway_info": Map("Its way out.", fields=_GATEWAY, in_place=True),
        "admin_state_up": ADMIN_STATE,
        "distributed": Boolean(
            "Whether it runs on every compute host.", shown_as=["distributed"], implied=False
        ),
        "ha": Boolean("Whether it has standbys.", shown_as=["ha"], implied=False),
        "availability_zone_hints": List(
            "The zones to prefer.", of=String(), in_place=True, computed=True
        ),
        "l3_agent_ids": List(
            "The L3 agents that run it.", of=String(), in_place=True, after_create=True
        ),
        "l3_agent_id": String(successor="l3_agent_ids", in_place=True, after_create=True),
        "tenant_id": OWNER,
        "tags": TAGS,
        "value_specs": VALUE_SPECS,
    }
    attributes = {
        "name": "Its name.",
        "status": "ACTIVE, as a rule.",
        "external_gateway_info": "Its external network, and its addresses there.",
        "admin_state_up": "Whether it is switched on.",
        "tenant_id": "The project that owns it.",
    }
    unset = {"external_gateway_info": {}}
    unsent = _AGENTS
    provides = "routes"
    awaits = ("addresses",)
    example = "it: {type: OS::Neutron::Router}"
    example_change = {"external_gateway_info": {"network": {"get_param": "external_network"}}}

    def validate(self, properties: Properties) -> None:
        super().validate(properties)
        exclusive(properties, *_AGENTS)
        for name in ("ha", *_AGENTS):
            exclusive(properties, "distributed", name)
        agents = properties.get("l3_agent_ids")
        if isinstance(agents, list) and len(agents) > 1 and not may_set(properties, "ha", True):
            what = "Only a router with standbys can have several agents."
            raise Unacceptable(what, "Set 'ha', or name one agent.", at="l3_agent_ids")

    def fields(self, target: Target, names: Collection[str]) -> Json:
        fields = super().fields(target, names)
        if written := fields.get("external_gateway_info"):
            fields["external_gateway_info"] = _gateway(written, target.cloud)
        return fields

    def update(self, target: Target) -> Seen | None:
        if not set(_AGENTS).isdisjoint(target.changed):
            wanted = target.properties
            agents = wanted.get("l3_agent_ids") or [wanted.get("l3_agent_id", "")]
            place_on_agents(target, "l3", "router", agents)
        return super().update(target)


def _gateway(written: Properties, cloud: Cloud) -> Json:
    if not written["network"]:
        return {}
    gateway: Json = {"network_id": cloud.id_of("external_network", written["network"])}
    if "enable_snat" in written:
        gateway["enable_snat"] = written["enable_snat"]
    if addresses := fixed_ips(written.get("external_fixed_ips", []), cloud):
        gateway["external_fixed_ips"] = addresses
    return gateway
