"""Gives out a network's addresses to ports, gateways and floating IPs."""

from collections.abc import Sequence
from ipaddress import ip_address, ip_network

from orchestrator.json_bodies import Shape

from ..models import Address, FloatingIP, Network, Origin, Port, Router, Subnet
from ..rest import Json, NotSimulated, Refusal
from .api import bad_request, invalid_input
from .subnets import IP, SUBNETS, Block, give_subnet, host_range, layout, parse_ip

FIXED_IPS: Shape = [{"subnet_id?": str, "ip_address?": str}]
CROWDED = 256
Holder = Port | Router | FloatingIP


def show_addresses(holder: Holder) -> list[Json]:
    return [{"subnet_id": it.subnet.uuid, "ip_address": it.ip} for it in holder.addresses.all()]


def usual_addresses(network: Network) -> list[Json]:
    """The default `fixed_ips` for a network: one address of each IP version."""
    versions = set(map(_version, network.subnets.all()))
    return [{"ip_version": version} for version in sorted(versions)]


def assign(holder: Holder, network: Network, wanted: Sequence[Json]) -> None:
    """Give the holder the wanted addresses.

    An entry with only a subnet keeps the current address.
    """
    spare = list(holder.addresses.all())
    for wish in sorted(wanted, key=lambda it: "ip_address" not in it):
        ip = parse_ip(wish["ip_address"], "fixed_ips") if "ip_address" in wish else None
        subnets = _subnets_for(network, wish, ip)
        held = (it for it in spare if it.subnet in subnets and (ip is None or it.ip == str(ip)))
        if kept := next(held, None):
            spare.remove(kept)
        elif ip is None:
            _take_any(holder, network, subnets)
        elif subnets[0].addresses.filter(ip=str(ip)).exists():
            message = f"IP address {ip} already allocated in subnet {subnets[0].uuid}"
            raise Refusal(409, message, "IpAddressAlreadyAllocated")
        else:
            holder.addresses.create(subnet=subnets[0], ip=str(ip))
    for address in spare:
        _give_up(holder, address)


def _give_up(holder: Holder, address: Address) -> None:
    if address.floating_ips.exists():
        reason = "because its original fixed_ip has been associated to a floating ip"
        raise bad_request(
            "port", f"Cannot update the fixed_ips of the port {holder.uuid}, {reason}"
        )
    address.delete()


def _subnets_for(network: Network, wish: Json, ip: IP | None) -> list[Subnet]:
    if "subnet_id" in wish:
        subnet = SUBNETS.find(network.tenant, wish["subnet_id"])
        _check_network(subnet, network)
        if ip is not None and not _holds(subnet, ip):
            _stretch(subnet, ip)
        return [subnet]
    subnets = list(network.subnets.all())
    if ip is None:
        return [it for it in subnets if wish.get("ip_version", _version(it)) == _version(it)]
    if fitting := [it for it in subnets if _holds(it, ip)]:
        return fitting[:1]
    if network.assumes(f"a subnet {_around(ip)} on the network '{network}'"):
        return [give_subnet(network, _around(ip))]
    message = f"IP address {ip} is not a valid IP for any of the subnets on the specified network."
    raise Refusal(400, message, "InvalidIpForNetwork")


def _check_network(subnet: Subnet, network: Network) -> None:
    if subnet.network == network:
        return
    what = f"that the subnet '{subnet}' is on the network '{network}'"
    if network.origin == Origin.MADE or not subnet.assumes(what):
        which = f"because fixed_ips included invalid subnet {subnet.uuid}"
        raise invalid_input(f"Failed to create port on network {network.uuid}, {which}")
    if subnet.origin == Origin.STUB and not subnet.addresses.exists():
        subnet.network = network
        subnet.save()


def _stretch(subnet: Subnet, ip: IP) -> None:
    if not subnet.assumes(f"that the subnet '{subnet}' holds {_around(ip)}"):
        message = f"IP address {ip} is not a valid IP for the specified subnet."
        raise Refusal(400, message, "InvalidIpForSubnet")
    if subnet.origin == Origin.STUB and not subnet.addresses.exists():
        subnet.cidr = str(_around(ip))
        SUBNETS.store(subnet, layout(_around(ip), {}))


def _around(ip: IP) -> Block:
    return ip_network((str(ip), 24 if ip.version == 4 else 64), strict=False)


def _holds(subnet: Subnet, ip: IP) -> bool:
    first, last = host_range(block := ip_network(subnet.cidr))
    return ip in block and (first <= int(ip) <= last or str(ip) == subnet.options["gateway_ip"])


def _take_any(holder: Holder, network: Network, subnets: Sequence[Subnet]) -> None:
    for subnet in subnets:
        if ip := _free_address(subnet):
            holder.addresses.create(subnet=subnet, ip=ip)
            return
    message = f"No more IP addresses available on network {network.uuid}."
    full = (409, message, "IpAddressGenerationFailure")
    if any(it.origin != Origin.MADE for it in subnets):  # their sizes are the sandbox's choice
        raise NotSimulated(*full, lacks=f"more addresses on the network '{network}'")
    raise Refusal(*full)


def _free_address(subnet: Subnet) -> str | None:
    """The lowest that is free.

    In a crowded subnet that is slow to find, so there the one after the newest goes first.
    """
    pools = subnet.options["allocation_pools"]
    ranges = [(ip_address(it["start"]), ip_address(it["end"])) for it in pools]
    in_use = subnet.addresses.values_list("ip", flat=True)
    if len(taken := set(newest := in_use.reverse()[:CROWDED])) == CROWDED:
        last = ip_address(newest[0])
        has_next = any(int(start) <= int(last) < int(end) for start, end in ranges)
        if has_next and not in_use.filter(ip=str(last + 1)).exists():
            return str(last + 1)
        taken = set(in_use)
    every = (str(start + n) for start, end in ranges for n in range(int(end) - int(start) + 1))
    return next((it for it in every if it not in taken), None)


def _version(subnet: Subnet) -> int:
    return ip_network(subnet.cidr).version
