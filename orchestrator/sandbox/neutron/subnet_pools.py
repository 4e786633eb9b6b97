"""Allocation from subnet pools, which are a declared collection."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any

from orchestrator.resources.neutron.subnet_pool import LENGTHS, merged, prefix_lengths

from ..models import Record
from ..rest import Behaviour, Json, Refusal
from .api import invalid, service


def _check(pool: Record, before: Json) -> None:
    try:
        pool.fields["prefixes"] = prefixes = merged(pool.fields["prefixes"])
        lengths = {name: int(it) for name, it in prefix_lengths(pool.fields).items()}
    except (ValueError, TypeError, IndexError):
        raise invalid("prefixes", "it must list subnets of one IP version") from None
    held = before.get("prefixes") or []
    if not all(_is_within(ip_network(it), prefixes) for it in held):
        what = "Illegal update to prefixes: Existing prefixes must be a subset of the new prefixes."
        raise Refusal(400, what, "IllegalSubnetPoolPrefixUpdate")
    if (ordered := [lengths[it] for it in LENGTHS]) != sorted(ordered):
        what = ", ".join(f"{name}={it}" for name, it in lengths.items())
        raise Refusal(400, f"Illegal prefix bounds: {what}.", "IllegalSubnetPoolPrefixBounds")
    pool.fields |= {name: str(it) for name, it in lengths.items()}  # as Neutron shows them
    pool.fields["ip_version"] = ip_network(prefixes[0]).version


def _check_unused(pool: Record) -> None:
    if pool.tenant.subnets.filter(options__subnetpool_id=pool.uuid).exists():
        what = "Unable to delete subnet pool: Subnet pool has existing allocations."
        raise Refusal(400, what, "SubnetPoolDeleteError")


service.behaviours["/subnetpools"] = Behaviour(_check, on_delete=_check_unused)


def allocate(pool: Record, length: int) -> IPv4Network | IPv6Network:
    """The first free block of this prefix length, or of the pool's default for 0."""
    shortest, usual, longest = (int(pool.fields[it]) for it in LENGTHS)
    if not shortest <= (length := length or usual) <= longest:
        what = f"Unable to allocate subnet with prefix length {length}"
        raise Refusal(400, f"{what}, allowed prefixes are {shortest} to {longest}.")
    subnets = pool.tenant.subnets.filter(options__subnetpool_id=pool.uuid)
    free: list[Any] = list(map(ip_network, pool.fields["prefixes"]))
    for taken in (ip_network(it.cidr) for it in subnets):
        for block in [it for it in free if it.overlaps(taken)]:
            free.remove(block)
            free += block.address_exclude(taken) if block.prefixlen < taken.prefixlen else ()
    if not (fitting := [it for it in free if it.prefixlen <= length]):
        what = "Failed to allocate subnet: Insufficient prefix space to allocate subnet size"
        raise Refusal(409, f"{what} /{length}.", "SubnetAllocationError")
    return ip_network(f"{min(fitting).network_address}/{length}")


def _is_within(block: Any, prefixes: list[str]) -> bool:
    wholes = map(ip_network, prefixes)
    return any(it.version == block.version and block.subnet_of(it) for it in wholes)
