"""The networks, subnets and security group that every tenant starts with."""

from ipaddress import ip_network

from ..models import Network, SecurityGroup, Subnet, Tenant
from ..rest import Json
from .api import readable

PRIVATE_NETWORK = "3447dd80-14ef-4059-8ea6-35f4fd60ba26"


def provision(tenant: Tenant) -> None:
    private = tenant.networks.create(uuid=PRIVATE_NETWORK, name="private")
    public = tenant.networks.create(uuid=tenant.new_id(), name="public", is_external=True)
    for network, cidr in ((private, "10.0.0.0/22"), (public, "203.0.113.0/24")):
        name = f"{network.name}-subnet"
        tenant.subnets.create(uuid=tenant.new_id(), name=name, network=network, cidr=cidr)
    tenant.securitygroups.create(uuid=tenant.new_id(), name="default")


def _network(network: Network) -> Json:
    return {
        "status": "ACTIVE",
        "admin_state_up": True,
        "shared": False,
        "mtu": 1500,
        "router:external": network.is_external,
        "subnets": [subnet.uuid for subnet in network.subnets.all()],
    }


def _subnet(subnet: Subnet) -> Json:
    block = ip_network(subnet.cidr)
    return {
        "network_id": subnet.network.uuid,
        "cidr": subnet.cidr,
        "ip_version": block.version,
        "gateway_ip": str(block[1]),
        "allocation_pools": [{"start": str(block[2]), "end": str(block[-2])}],
        "enable_dhcp": True,
        "dns_nameservers": [],
        "host_routes": [],
    }


readable("network", Network.objects.prefetch_related("subnets"), _network)
readable("subnet", Subnet.objects.select_related("network"), _subnet)
readable("security_group", SecurityGroup.objects.all(), lambda _: {"security_group_rules": []})
