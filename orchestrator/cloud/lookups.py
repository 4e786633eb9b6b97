"""What a plan asks of a cloud."""

from .client import Connection

FINDERS = {
    "barbican.container": ("key_manager", "container"),
    "barbican.secret": ("key_manager", "secret"),
    "cinder.backup": ("block_storage", "backup"),
    "cinder.snapshot": ("block_storage", "snapshot"),
    "cinder.volume": ("block_storage", "volume"),
    "cinder.vtype": ("block_storage", "type"),
    "designate.zone": ("dns", "zone"),
    "glance.image": ("image", "image"),
    "neutron.subnetpool": ("network", "subnet_pool"),
    "nova.network": ("network", "network"),
    "octavia.loadbalancer": ("load_balancer", "load_balancer"),
    "octavia.l7policy": ("load_balancer", "l7_policy"),
    "trove.flavor": ("database", "flavor"),
    **{f"keystone.{it}": ("identity", it) for it in ("domain", "group", "project", "role", "user")},
    **{f"nova.{it}": ("compute", it) for it in ("flavor", "keypair", "server")},
    **{f"octavia.{it}": ("load_balancer", it) for it in ("flavor", "listener", "pool")},
    **{f"neutron.{it}": ("network", it) for it in ("network", "subnet", "port", "router")},
    **{f"neutron.{it}": ("network", it) for it in ("security_group", "qos_policy", "segment")},
    "neutron.address_scope": ("network", "address_scope"),
}
"""For each custom constraint that can be checked, openstacksdk's service and its `find_` method."""


def availability_zones(connection: Connection) -> list[str]:
    zones = connection.request("compute", "GET", "/os-availability-zone")["availabilityZoneInfo"]
    return [zone["zoneName"] for zone in zones]
