"""The Neutron objects that every tenant starts with, and the stubs for a rehearsal."""

import re
from collections.abc import Callable
from ipaddress import ip_address, ip_network

from ..models import ASSUMPTION, Network, Origin, Tenant
from .addresses import assign
from .api import LONGEST_TEXT
from .networks import PRIVATE_NETWORK
from .ports import make_port
from .routers import connect, make_router
from .security import DEFAULT_GROUP, allow_all
from .subnets import give_subnet, spare_block

DUAL_STACK = "an IPv6 subnet on each network that the template does not make"

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


def provision(tenant: Tenant) -> None:
    given = {"origin": Origin.PROVIDED}
    private = tenant.networks.create(uuid=PRIVATE_NETWORK, name="private", **given)
    public = tenant.networks.create(uuid=tenant.new_id(), name="public", is_external=True, **given)
    inside = give_subnet(private, ip_network("10.0.0.0/22"), name="private-subnet", **given)
    give_subnet(public, ip_network("203.0.113.0/24"), name="public-subnet", **given)
    group = tenant.securitygroups.create(uuid=tenant.new_id(), name=DEFAULT_GROUP, **given)
    allow_all(group, "egress")
    allow_all(group, "ingress", remote=group)
    gateway = {"external_gateway_info": {"network_id": public.uuid}}
    router = make_router(tenant, {"name": "router1", **gateway})
    router.origin = Origin.PROVIDED
    router.save()
    connect(router, inside)


def assume_dual_stack(tenant: Tenant) -> None:
    tenant.assume(DUAL_STACK)
    for network in tenant.networks.exclude(origin=Origin.MADE):
        give_subnet(network, spare_block(tenant, 6))


def _named(tenant: Tenant, text: str) -> dict[str, str]:
    return {"uuid": text if _UUID.fullmatch(text) else tenant.new_id(), "name": text[:LONGEST_TEXT]}


def _stub_columns(tenant: Tenant, text: str) -> dict[str, str]:
    return {**_named(tenant, text), "origin": Origin.STUB}


def _network(tenant: Tenant, text: str) -> Network:
    network = tenant.networks.create(**_stub_columns(tenant, text))
    for version in (4, 6) if DUAL_STACK in tenant.notes(ASSUMPTION) else (4,):
        give_subnet(network, spare_block(tenant, version))
    return network


def _stub_network(tenant: Tenant, text: str) -> None:
    _network(tenant, text)


def _stub_subnet(tenant: Tenant, text: str) -> None:
    network = tenant.networks.create(**_stub_columns(tenant, ""))
    give_subnet(network, spare_block(tenant), **_named(tenant, text))


def _stub_port(tenant: Tenant, text: str) -> None:
    port = make_port(tenant, {"network_id": _network(tenant, "").uuid})
    tenant.ports.filter(id=port.id).update(**_stub_columns(tenant, text))


def _stub_router(tenant: Tenant, text: str) -> None:
    tenant.routers.create(**_stub_columns(tenant, text))


def _stub_security_group(tenant: Tenant, text: str) -> None:
    tenant.securitygroups.create(**_stub_columns(tenant, text))


def _stub_floating_ip(tenant: Tenant, text: str) -> None:
    floating = tenant.floatingips.create(
        network=_network(tenant, ""), **_stub_columns(tenant, text)
    )
    try:
        wish = {"ip_address": str(ip_address(text))}
    except ValueError:
        wish = {}
    assign(floating, floating.network, [wish])
    if _UUID.fullmatch(text):
        floating.name = floating.addresses.get().ip
        floating.save()


STUBS: dict[str, Callable[[Tenant, str], None]] = {
    "network": _stub_network,
    "subnet": _stub_subnet,
    "port": _stub_port,
    "router": _stub_router,
    "security_group": _stub_security_group,
    "ip": _stub_floating_ip,
}
