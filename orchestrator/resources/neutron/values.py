"""The properties that several of Neutron's types have, and the rules between properties."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_network
from typing import Any

from orchestrator.cloud.client import Cloud, Json
from orchestrator.language.document import Location
from orchestrator.language.formats import FORMATS, has_format
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import describe, is_known, reveal

from ..base import Properties
from ..schema import Boolean, List, Map, String


@dataclass(frozen=True, kw_only=True)
class Formatted(String):
    """Text in one of `FORMATS`, or empty."""

    format: str

    def check(self, value: Any, subject: str, where: Location) -> Any:
        value = super().check(value, subject, where)
        if is_known(value) and reveal(value) and not has_format(self.format, reveal(value)):
            what = f"{subject} cannot be {describe(value)}."
            raise where.error("bad-format", what, f"It must be {FORMATS[self.format][0]}.")
        return value

    def canonical(self, value: Any) -> Any:
        if self.format in ("ip_addr", "ip_or_cidr", "net_cidr"):
            with suppress(ValueError):
                return str(ip_network(value, strict=False)).removesuffix(_whole(value))
        return value.lower().replace("-", ":") if self.format == "mac_addr" else value


def _whole(address: str) -> str:
    """The prefix of a single address: "/32" or "/128"."""
    return "/128" if ":" in address else "/32"


NAME = String("Its name.", in_place=True)
DESCRIPTION = String("What it is for; Hearth's token is appended.", in_place=True)
ADMIN_STATE = Boolean("Whether it is switched on.", default=True, in_place=True)
SUBNET_DETAILS = ("name", "gateway_ip", "dns_nameservers", "host_routes", "allocation_pools")
"""What can change in a subnet, and shows in the attributes of its ports and their servers."""
OWNER = String("The project that owns it, if that is another one.", shown_as=["tenant_id"])
TAGS = List("Its tags.", of=String(), in_place=True, after_create=True, is_set=True)
VALUE_SPECS = Map("Further fields for Neutron.", default={}, in_place=True, computed=True)
QOS_POLICY = String("A QoS policy's name or id.", in_place=True, refers_to="qos_policy")
DNS_DOMAIN = Formatted("Its DNS domain.", format="dns_domain", in_place=True)
IP_ADDRESS = Formatted(format="ip_addr")


def filled(values: Mapping[str, Any]) -> Json:
    """Drop null and empty values. Templates write "" for what they do not set."""
    return {name: value for name, value in values.items() if value not in (None, "")}


def is_surely_set(properties: Properties, name: str) -> bool:
    value = properties.get(name)
    return bool(value) and (isinstance(value, list) or is_known(value))


def exclusive(properties: Properties, one: str, other: str) -> None:
    if is_surely_set(properties, one) and is_surely_set(properties, other):
        raise Unacceptable(f"'{one}' and '{other}' contradict each other.", "Remove one.", at=other)


def exactly_one(properties: Properties, one: str, other: str) -> None:
    exclusive(properties, one, other)
    if not (properties.get(one) or properties.get(other)):
        raise Unacceptable(f"It needs '{one}' or '{other}'.", "Add one.", code="missing-property")


def fixed_ips(written: list[Properties], cloud: Cloud) -> list[Json]:
    addresses = [filled(it) for it in written]
    for address in addresses:
        if "subnet" in address:
            address["subnet_id"] = cloud.id_of("subnet", address.pop("subnet"))
    return list(filter(None, addresses))
