from collections.abc import Collection, Iterable
from ipaddress import ip_address, ip_network
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.language.document import Location
from orchestrator.language.formats import has_format
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known, opened

from ..base import Properties, Target
from ..contract.protocols import AltersOthers, DeletesBeforeReplace
from ..schema import Boolean, Integer, List, Map, String
from .base import UsedByPorts, list_ports
from .values import (
    NAME,
    OWNER,
    TAGS,
    VALUE_SPECS,
    Formatted,
    exactly_one,
    exclusive,
    is_surely_set,
)

_IP = Formatted(format="ip_addr", required=True)
_POOL = Map(fields={"start": _IP, "end": _IP})
_ROUTE = Map(fields={"destination": Formatted(format="net_cidr", required=True), "nexthop": _IP})
_IPV6_MODES = ("dhcpv6-stateful", "dhcpv6-stateless", "slaac")
_NO_GATEWAY, _USUAL_GATEWAY = ("", "~"), "auto"


class Subnet(UsedByPorts, AltersOthers, DeletesBeforeReplace):
    """A block of addresses on a network."""

    name = "OS::Neutron::Subnet"
    path, envelope = "/subnets", "subnet"
    findable_as = "subnet"
    properties = {
        "name": NAME,
        "network": String(
            "A network's name or id.",
            required=True,
            formerly="network_id",
            refers_to="network",
            shown_as=["network_id"],
        ),
        "cidr": Formatted("Its block of addresses.", format="net_cidr"),
        "subnetpool": String(
            "The name or id of a pool to take the block from.", refers_to="subnet_pool"
        ),
        "prefixlen": Integer("The prefix length of that block.", min=0),
        "ip_version": Integer("4 or 6.", default=4),
        "gateway_ip": String(
            "Its gateway: the first address, or none if empty.",
            in_place=True,
            empty_is_a_value=True,
            implied=_USUAL_GATEWAY,
        ),
        "allocation_pools": List("The ranges that ports draw from.", of=_POOL, in_place=True),
        "enable_dhcp": Boolean("Whether DHCP serves it.", default=True, in_place=True),
        "dns_nameservers": List("DNS servers for DHCP.", of=String(), default=[], in_place=True),
        "host_routes": List("Routes for DHCP.", of=_ROUTE, in_place=True),
        "ipv6_ra_mode": String("How routers advertise it.", choices=_IPV6_MODES),
        "ipv6_address_mode": String("How ports get their addresses.", choices=_IPV6_MODES),
        "segment": String("A network segment's name or id.", in_place=True, refers_to="segment"),
        "tenant_id": OWNER,
        "tags": TAGS,
        "value_specs": VALUE_SPECS,
    }
    attributes = {
        "name": "Its name.",
        "network_id": "Its network.",
        "cidr": "Its block of addresses.",
        "ip_version": "4 or 6.",
        "gateway_ip": "Its gateway.",
        "allocation_pools": "The ranges that ports draw from.",
        "enable_dhcp": "Whether DHCP serves it.",
        "dns_nameservers": "The DNS servers that DHCP gives out.",
        "host_routes": "The routes that DHCP gives out.",
        "tenant_id": "The project that owns it.",
    }
    unset = {"host_routes": [], "segment": None}
    unsent = ("gateway_ip",)
    unique = ("network", "cidr")
    provides = "addresses"
    example = """
        net: {type: OS::Neutron::Net}
        it:
          type: OS::Neutron::Subnet
          properties: {network: {get_resource: net}, cidr: 10.71.0.0/24}
    """
    example_change = {"dns_nameservers": ["10.71.0.53"], "gateway_ip": "10.71.0.254"}

    def check(self, given: Any, where: Location) -> Properties:
        """Treat a null `gateway_ip` as "no gateway". For other properties, null means omitted."""
        if isinstance(given := opened(given), dict) and given.get("gateway_ip", "") is None:
            given = given | {"gateway_ip": ""}
        return super().check(given, where)

    def validate(self, properties: Properties) -> None:
        super().validate(properties)
        exactly_one(properties, "cidr", "subnetpool")
        exclusive(properties, "cidr", "prefixlen")
        if is_known(version := properties["ip_version"]) and version not in (4, 6):
            raise Unacceptable("'ip_version' must be 4 or 6.", "Correct it.", at="ip_version")
        modes = [
            it for it in ("ipv6_ra_mode", "ipv6_address_mode") if is_surely_set(properties, it)
        ]
        if modes and version == 4:
            raise Unacceptable(f"'{modes[0]}' is for IPv6.", "Set 'ip_version' to 6.", at=modes[0])
        if len({properties[it] for it in modes}) > 1:
            raise Unacceptable("The two IPv6 modes differ.", "Make them equal.", at=modes[1])
        gateway = properties.get("gateway_ip", "")
        is_address = is_known(gateway) and gateway not in (*_NO_GATEWAY, _USUAL_GATEWAY)
        if is_address and not has_format("ip_addr", gateway):
            advice = "Give an IP address, or null for no gateway."
            raise Unacceptable("'gateway_ip' is not an IP address.", advice, at="gateway_ip")

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        """Whether the two CIDRs overlap on one network, which Neutron forbids."""
        if old["network"] != new["network"] or not (old.get("cidr") and new.get("cidr")):
            return False
        one, other = (ip_network(it["cidr"], strict=False) for it in (old, new))
        return one.overlaps(other)

    def altered_ids(self, target: Target) -> Collection[str]:
        return [it] if (it := target.attributes.get("network_id")) else []

    def fields(self, target: Target, names: Collection[str]) -> Json:
        fields, wanted = super().fields(target, names), target.properties
        gateway = wanted.get("gateway_ip", _USUAL_GATEWAY)
        if "gateway_ip" in names and gateway != _USUAL_GATEWAY:
            fields["gateway_ip"] = None if gateway in _NO_GATEWAY else gateway
        if not wanted.get("allocation_pools"):
            fields.pop("allocation_pools", None)
        if target.id and not {"gateway_ip", "allocation_pools"}.isdisjoint(names):
            # Neutron computes the default gateway and pools only in a create.
            cidr = target.attributes["cidr"]
            if "gateway_ip" in names:
                fields.setdefault("gateway_ip", _usual_gateway(cidr))
            if not wanted.get("allocation_pools"):
                gateway = fields.get("gateway_ip", target.attributes["gateway_ip"])
                fields["allocation_pools"] = _all_but(gateway, cidr)
        return fields

    def expected_properties(self, target: Target) -> Properties:
        expected = super().expected_properties(target)
        if expected["gateway_ip"] in _NO_GATEWAY:
            expected["gateway_ip"] = ""
        elif expected["gateway_ip"] in (None, _USUAL_GATEWAY):
            del expected["gateway_ip"]
        if not expected["allocation_pools"]:
            del expected["allocation_pools"]
        return expected

    def read_back(self, shown: Json, target: Target) -> Properties:
        return super().read_back(shown, target) | {"gateway_ip": shown["gateway_ip"] or ""}

    def blocking_ports(self, target: Target) -> Iterable[Json]:
        if target.properties.get("ipv6_address_mode") in ("slaac", "dhcpv6-stateless"):
            return  # Neutron releases such addresses itself
        for port in list_ports(target, fixed_ips=f"subnet_id={target.id}"):
            is_on_it = any(it["subnet_id"] == target.id for it in port["fixed_ips"])
            if is_on_it and port["device_owner"] != "network:dhcp":
                yield port


def _usual_gateway(cidr: str) -> str:
    block = ip_network(cidr)
    return str(block[1 if block.version == 4 else 0])


def _all_but(gateway: str | None, cidr: str) -> list[Json]:
    block = ip_network(cidr)
    ranges = [(1, block.num_addresses - (2 if block.version == 4 else 1))]
    if gateway and ip_address(gateway) in block:
        place = int(ip_address(gateway)) - int(block[0])
        ranges = [(1, place - 1), (place + 1, ranges[0][1])]
    return [{"start": str(block[a]), "end": str(block[b])} for a, b in ranges if a <= b]
