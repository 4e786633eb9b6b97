from collections.abc import Iterable

from orchestrator.cloud.client import Json
from orchestrator.language.problems import Unacceptable

from ..base import Claim, Properties, Seen, Target
from ..contract.protocols import DeletesBeforeReplace
from ..schema import Boolean, List, String
from .base import UsedByPorts, list_ports, place_on_agents, unmarked
from .values import (
    ADMIN_STATE,
    DNS_DOMAIN,
    NAME,
    OWNER,
    QOS_POLICY,
    TAGS,
    VALUE_SPECS,
    is_surely_set,
)

_PROPERTIES = {
    "name": NAME,
    "admin_state_up": ADMIN_STATE,
    "port_security_enabled": Boolean("Whether its new ports filter traffic.", in_place=True),
    "dns_domain": DNS_DOMAIN,
    "tenant_id": OWNER,
    "tags": TAGS,
}
_ATTRIBUTES = {
    "status": "ACTIVE, as a rule.",
    "subnets": "The ids of its subnets.",
    "segments": "Its segments, where the cloud has routed networks.",
}
NETWORK_TYPES = {
    "local": (),
    "flat": ("physical_network",),
    "vlan": ("physical_network", "segmentation_id"),
    **dict.fromkeys(("vxlan", "gre", "geneve"), ("segmentation_id",)),
}
"""For each network type, the properties that it accepts."""


class _Network(UsedByPorts):
    path, envelope = "/networks", "network"
    findable_as = "network"
    unset = {"port_security_enabled": True, "dns_domain": "", "qos_policy": None}
    example_change = {"name": "renamed", "tags": ["a"]}

    def more_attributes(self, target: Target, shown: Json) -> Json:
        if "l2_adjacency" not in shown:  # this field comes with the segments plug-in
            return {"segments": []}
        segments = target.cloud.network.list("/segments", "segments", network_id=target.id)
        return {"segments": sorted(map(unmarked, segments), key=lambda it: it["name"] is not None)}

    def blocking_ports(self, target: Target) -> Iterable[Json]:
        ports = list_ports(target, network_id=target.id)
        return [it for it in ports if it["device_owner"] != "network:dhcp"]


class Net(_Network):
    """A network of the project's own."""

    name = "OS::Neutron::Net"
    properties = {
        **_PROPERTIES,
        "shared": Boolean("Whether all projects may use it.", default=False, in_place=True),
        "qos_policy": QOS_POLICY,
        "availability_zone_hints": List("The zones to prefer.", of=String(), is_set=True),
        "dhcp_agent_ids": List(
            "The DHCP agents that serve it.", of=String(), in_place=True, after_create=True
        ),
        "value_specs": VALUE_SPECS,
    }
    attributes = {
        **_ATTRIBUTES,
        "name": "Its name.",
        "admin_state_up": "Whether it is switched on.",
        "tenant_id": "The project that owns it.",
        "port_security_enabled": "Whether its new ports filter traffic.",
        "mtu": "The size of its largest packet.",
        "qos_policy_id": "Its QoS policy.",
        "l2_adjacency": "Whether all its ports are on one segment.",
    }
    unsent = ("dhcp_agent_ids",)
    example = "it: {type: OS::Neutron::Net}"

    def update(self, target: Target) -> Seen | None:
        if "dhcp_agent_ids" in target.changed:
            place_on_agents(target, "dhcp", "network", target.properties.get("dhcp_agent_ids", ()))
        return super().update(target)


class ProviderNet(_Network, DeletesBeforeReplace):
    """A network that maps to a physical one. Most clouds let only administrators make it."""

    name = "OS::Neutron::ProviderNet"
    is_admin_only = True
    properties = {
        **_PROPERTIES,
        "network_type": String(
            "How it is carried.", required=True, choices=tuple(NETWORK_TYPES), in_place=True
        ),
        "physical_network": String("The physical network that carries it.", in_place=True),
        "segmentation_id": String("Its VLAN's or tunnel's number.", in_place=True),
        "shared": Boolean("Whether all projects may use it.", default=True, in_place=True),
        "router_external": Boolean("Whether it leads outside.", default=False, in_place=True),
        "availability_zone_hints": List(
            "The zones to prefer.", of=String(), in_place=True, computed=True
        ),
    }
    attributes = _ATTRIBUTES
    renamed = {
        "network_type": "provider:network_type",
        "physical_network": "provider:physical_network",
        "segmentation_id": "provider:segmentation_id",
        "router_external": "router:external",
    }
    example = (
        "it: {type: OS::Neutron::ProviderNet, properties: {network_type: vxlan, shared: false}}"
    )

    def validate(self, properties: Properties) -> None:
        check_segment(properties)

    def claims(self, properties: Properties) -> Iterable[Claim]:
        yield segment_claim(properties)

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return is_same_segment(old, new)


def check_segment(properties: Properties) -> None:
    if not is_surely_set(properties, "network_type"):
        return
    kind = properties["network_type"]
    for name in ("physical_network", "segmentation_id"):
        if is_surely_set(properties, name) and name not in NETWORK_TYPES[kind]:
            raise Unacceptable(f"A {kind} network has no '{name}'.", "Remove it.", at=name)


def segment_claim(properties: Properties) -> Claim:
    kind, physical = properties.get("network_type"), properties.get("physical_network", "")
    number = "" if kind == "flat" else properties.get("segmentation_id")
    return Claim("segment", (kind, physical, number and str(number)))


def is_same_segment(old: Properties, new: Properties) -> bool:
    """Whether both use the same VLAN, tunnel or flat physical network, which fits only one."""
    where = ("network_type", "physical_network", "segmentation_id")
    is_exclusive = old["network_type"] == "flat" or bool(old.get("segmentation_id"))
    return is_exclusive and all(old.get(it) == new.get(it) for it in where)
