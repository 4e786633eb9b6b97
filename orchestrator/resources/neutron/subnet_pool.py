from collections.abc import Collection
from contextlib import suppress
from ipaddress import collapse_addresses, ip_network
from itertools import combinations
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.language.problems import Unacceptable

from ..base import Properties, Target
from ..schema import Boolean, Integer, List, String
from .base import NeutronType
from .values import NAME, OWNER, TAGS, Formatted, is_surely_set

LENGTHS = ("min_prefixlen", "default_prefixlen", "max_prefixlen")


class _Prefixes(List):
    def canonical(self, value: Any) -> Any:
        """Neutron merges adjacent and overlapping prefixes."""
        with suppress(ValueError, TypeError):
            return merged(value)
        return value


def merged(prefixes: Collection[str]) -> list[str]:
    blocks: Any = (ip_network(it, strict=False) for it in prefixes)
    return list(map(str, collapse_addresses(blocks)))


def prefix_lengths(pool: Json) -> Json:
    """The pool's three prefix lengths, with Neutron's defaults for those that it does not set."""
    shortest, longest = (64, 128) if ":" in pool["prefixes"][0] else (8, 32)
    given = {it: pool[it] for it in LENGTHS if pool.get(it) is not None}
    usual = (shortest, given.get("min_prefixlen", shortest), longest)
    return dict(zip(LENGTHS, usual, strict=True)) | given


class SubnetPool(NeutronType):
    """Blocks of addresses from which subnets take theirs, so that none overlap."""

    name = "OS::Neutron::SubnetPool"
    path, envelope = "/subnetpools", "subnetpool"
    findable_as = "subnet_pool"
    properties = {
        "name": NAME,
        "prefixes": _Prefixes(
            "Its blocks. An update can only add to them.",
            of=Formatted(format="net_cidr"),
            required=True,
            in_place=True,
        ),
        "address_scope": String(
            "An address scope's name or id.", in_place=True, refers_to="address_scope"
        ),
        "default_quota": Integer(
            "How many addresses, or IPv6 /64s, a project may take.", min=0, implied=0, in_place=True
        ),
        "min_prefixlen": Integer("The shortest prefix of a subnet.", min=0, in_place=True),
        "default_prefixlen": Integer("That of a subnet that asks for none.", min=0, in_place=True),
        "max_prefixlen": Integer("The longest prefix of a subnet.", min=0, in_place=True),
        "is_default": Boolean("Whether it is the cloud's default.", default=False, in_place=True),
        "shared": Boolean("Whether all projects may use it.", default=False),
        "tenant_id": OWNER,
        "tags": TAGS,
    }
    unset = {"address_scope": None, "default_quota": 0}
    example = """
        scope: {type: OS::Neutron::AddressScope, properties: {name: campus}}
        it: {type: OS::Neutron::SubnetPool, properties: {prefixes: [10.80.0.0/16]}}
    """
    example_change = {"default_prefixlen": 24}

    def validate(self, properties: Properties) -> None:
        if properties["prefixes"] == []:
            raise Unacceptable("The pool has no prefixes.", "Give at least one.", at="prefixes")
        given = [it for it in LENGTHS if is_surely_set(properties, it)]
        for low, high in combinations(given, 2):
            if properties[low] > properties[high]:
                raise Unacceptable(f"'{low}' is more than '{high}'.", "Correct one.", at=high)

    def fields(self, target: Target, names: Collection[str]) -> Json:
        fields = super().fields(target, names)
        if target.id and not {*LENGTHS}.isdisjoint(names):  # only a create fills in defaults
            fields |= prefix_lengths(target.properties)
        return fields

    def properties_in(self, shown: Json) -> Properties:
        """Neutron shows the prefix lengths as text."""
        return super().properties_in(shown | {it: int(shown[it]) for it in LENGTHS if it in shown})
