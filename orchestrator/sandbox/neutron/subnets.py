from ipaddress import (
    IPv4Address,
    IPv4Network,
    IPv6Address,
    IPv6Network,
    ip_address,
    ip_network,
)
from itertools import pairwise

from orchestrator.json_bodies import Shape

from ..models import Network, Origin, Subnet, Tenant
from ..rest import Json, Refusal
from .api import TEXT_OR_NULL, Collection, bad_request, declared, invalid, invalid_input
from .networks import NETWORKS
from .subnet_pools import allocate

IP = IPv4Address | IPv6Address
Block = IPv4Network | IPv6Network

ROUTES: Shape = [{"destination": str, "nexthop": str}]
_QUOTA = 100


def parse_ip(written: str, name: str) -> IP:
    try:
        return ip_address(written.replace("%", "?"))  # Python would accept "%" as an IPv6 scope.
    except ValueError:
        raise invalid(name, f"'{written}' is not a valid IP address") from None


def parse_block(written: str, name: str) -> Block:
    try:
        return ip_network(written.replace("%", "?"), strict=False)
    except ValueError:
        raise invalid(name, f"'{written}' is not a valid IP subnet") from None


def _subnet(subnet: Subnet) -> Json:
    version = ip_network(subnet.cidr).version
    return {"network_id": subnet.network.uuid, "cidr": subnet.cidr, "ip_version": version}


SUBNETS = Collection(
    "subnet",
    Subnet.objects.select_related("network"),
    _subnet,
    lambda tenant: _QUOTA,
    options={
        "enable_dhcp": True,
        **{name: [] for name in ("allocation_pools", "dns_nameservers", "host_routes")},
        "service_types": [],
        **dict.fromkeys(("gateway_ip", "subnetpool_id", "ipv6_ra_mode", "ipv6_address_mode")),
    },
    changeable={
        "gateway_ip?": TEXT_OR_NULL,
        "allocation_pools?": [{"start": str, "end": str}],
        "dns_nameservers?": [str],
        "host_routes?": ROUTES,
    },
    fixed={
        "network_id": str,
        "ip_version": int,
        "cidr?": str,
        "prefixlen?": (int, str),
        **dict.fromkeys(("subnetpool_id?", "ipv6_ra_mode?", "ipv6_address_mode?"), TEXT_OR_NULL),
    },
    for_admins=("segment_id",),
)


@SUBNETS.creates
def make_subnet(tenant: Tenant, fields: Json) -> Subnet:
    network = NETWORKS.find(tenant, fields["network_id"])
    block = _block_for(tenant, fields)
    if block.version != (version := fields["ip_version"]):
        raise invalid_input(f"cidr '{block}' does not match the ip_version '{version}'")
    if fields.get("enable_dhcp", True) and block.num_addresses < 4:
        what = "a prefix length that is incompatible with DHCP service enabled"
        raise invalid_input(f"Subnet has {what}")
    for other in network.subnets.exclude(origin=Origin.STUB):
        if block.overlaps(ip_network(other.cidr)):
            which = f"cidr: {block} for network: {network.uuid}"
            raise invalid_input(f"Requested subnet with {which} overlaps with another subnet")
    subnet = SUBNETS.add(tenant, layout(block, fields) | fields, network=network, cidr=str(block))
    _check(subnet, fields)
    return subnet


def layout(block: Block, fields: Json) -> Json:
    """A subnet's gateway, and allocation pools that cover all its other addresses."""
    usual = block[1] if block.version == 4 and block.num_addresses > 1 else block[0]
    written = fields.get("gateway_ip", str(usual))
    gateway = None if written is None else parse_ip(written, "gateway_ip")
    base, (first, last) = int(block[0]), host_range(block)
    ranges = [(first, last)]
    if gateway is not None and gateway in block:
        ranges = [(first, int(gateway) - 1), (int(gateway) + 1, last)]
    pools = [
        {"start": str(block[start - base]), "end": str(block[end - base])}
        for start, end in ranges
        if start <= end
    ]
    return {"gateway_ip": written, "allocation_pools": pools}


def host_range(block: Block) -> tuple[int, int]:
    if block.num_addresses < 4:
        return int(block[0]), int(block[-1])
    return int(block[1]), int(block[-2 if block.version == 4 else -1])


def spare_block(tenant: Tenant, version: int = 4, length: int = 0) -> Block:
    """A new CIDR block that no template is likely to use."""
    tenant.new_id()
    number = tenant.ids_issued
    if version == 4:
        start = int(ip_address("100.64.0.0")) + (number % 4096 << 10)
        return IPv4Network((start, length or 22), strict=False)
    return IPv6Network((int(ip_address("fd64::")) + (number << 80), length or 64), strict=False)


def give_subnet(network: Network, block: Block, **columns: str) -> Subnet:
    """Add a provided or stub subnet, without the API's checks and quota."""
    named = {"uuid": network.tenant.new_id(), "origin": Origin.STUB, **columns}
    options = layout(block, {})
    return network.tenant.subnets.create(network=network, cidr=str(block), options=options, **named)


def _block_for(tenant: Tenant, fields: Json) -> Block:
    if "cidr" in fields:
        if "/" not in fields["cidr"]:
            raise invalid_input(f"{fields['cidr']} is not in a CIDR format")
        return parse_block(fields["cidr"], "cidr")
    if not (pool := fields.get("subnetpool_id")):
        raise bad_request("subnets", "a subnetpool must be specified in the absence of a cidr")
    if (found := declared(tenant, "subnetpool").filter(uuid=pool).first()) is None:
        raise Refusal(404, f"Subnet pool {pool} could not be found.", "SubnetPoolNotFound")
    try:
        length = int(fields.get("prefixlen", 0))
        if found.fields.get("prefixes"):
            return allocate(found, length)
        return spare_block(tenant, fields["ip_version"], length)  # the pool is a stub
    except ValueError:
        raise invalid("prefixlen", f"'{fields['prefixlen']}' is not a prefix length") from None


@SUBNETS.updates
def _check(subnet: Subnet, fields: Json) -> None:
    for server in fields.get("dns_nameservers", ()):
        parse_ip(server, "dns_nameservers")
    for route in fields.get("host_routes", ()):
        parse_block(route["destination"], "host_routes")
        parse_ip(route["nexthop"], "host_routes")
    block, written = ip_network(subnet.cidr), SUBNETS.option(subnet, "gateway_ip")
    gateway = None if written is None else parse_ip(written, "gateway_ip")
    if gateway is not None and gateway.version != block.version:
        raise invalid_input(f"gateway_ip '{gateway}' does not match the ip_version")
    (first, last), ranges = host_range(block), []
    for pool in SUBNETS.option(subnet, "allocation_pools"):
        start, end = (parse_ip(pool[it], "allocation_pools") for it in ("start", "end"))
        span = f"allocation pool {start}-{end}"
        if int(start) > int(end):
            raise Refusal(400, f"The {span} is not valid.", "InvalidAllocationPool")
        if not (start in block and end in block and first <= int(start) and int(end) <= last):
            message = f"The {span} spans beyond the subnet cidr {block}."
            raise Refusal(400, message, "OutOfBoundsAllocationPool")
        if gateway is not None and int(start) <= int(gateway) <= int(end):
            message = f"Gateway ip {gateway} conflicts with {span}."
            raise Refusal(409, message, "GatewayConflictWithAllocationPools")
        ranges.append((int(start), int(end)))
    if any(one[1] >= other[0] for one, other in pairwise(sorted(ranges))):
        message = f"Found overlapping allocation pools for subnet {block}."
        raise Refusal(409, message, "OverlappingAllocationPools")


@SUBNETS.deletes
def _check_unused(subnet: Subnet) -> None:
    if subnet.addresses.exists():
        message = (
            f"Unable to complete operation on subnet {subnet.uuid}: "
            "One or more ports have an IP allocation from this subnet."
        )
        raise Refusal(409, message, "SubnetInUse")
