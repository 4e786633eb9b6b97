"""Cloud lookups for custom constraints, used by plans and by the parameter form."""

from collections import Counter

from .client import Connection

MOST_CHOICES = 500

FINDERS = {
    "barbican.container": ("key_manager", "container"),
    "barbican.secret": ("key_manager", "secret"),
    "cinder.backup": ("block_storage", "backup"),
    "cinder.qos_specs": ("block_storage", "qos_spec"),
    "cinder.snapshot": ("block_storage", "snapshot"),
    "cinder.volume": ("block_storage", "volume"),
    "cinder.vtype": ("block_storage", "type"),
    "designate.zone": ("dns", "zone"),
    "glance.image": ("image", "image"),
    "magnum.cluster_template": ("container_infrastructure_management", "cluster_template"),
    **{
        f"manila.{it}": ("shared_file_system", it)
        for it in ("share_network", "share_snapshot", "share_type")
    },
    "neutron.subnetpool": ("network", "subnet_pool"),
    "nova.network": ("network", "network"),
    "octavia.loadbalancer": ("load_balancer", "load_balancer"),
    "octavia.l7policy": ("load_balancer", "l7_policy"),
    "octavia.flavorprofile": ("load_balancer", "flavor_profile"),
    "octavia.availabilityzone": ("load_balancer", "availability_zone"),
    "octavia.availabilityzoneprofile": ("load_balancer", "availability_zone_profile"),
    "trove.flavor": ("database", "flavor"),
    **{f"keystone.{it}": ("identity", it) for it in ("domain", "group", "project", "role", "user")},
    **{f"keystone.{it}": ("identity", it) for it in ("region", "service")},
    **{f"nova.{it}": ("compute", it) for it in ("flavor", "keypair", "server")},
    **{f"octavia.{it}": ("load_balancer", it) for it in ("flavor", "listener", "pool")},
    **{f"neutron.{it}": ("network", it) for it in ("network", "subnet", "port", "router")},
    **{f"neutron.{it}": ("network", it) for it in ("security_group", "qos_policy", "segment")},
    "neutron.address_scope": ("network", "address_scope"),
}
"""For each custom constraint that can be checked, openstacksdk's service and its `find_` method."""

LISTINGS = {
    "cinder.backup": ("/backups", "backups"),
    "cinder.snapshot": ("/snapshots", "snapshots"),
    "cinder.volume": ("/volumes", "volumes"),
    "cinder.vtype": ("/types", "volume_types"),
    "designate.zone": ("/zones", "zones"),
    "glance.image": ("/images", "images"),
    "neutron.qos_policy": ("/qos/policies", "policies"),
    "neutron.security_group": ("/security-groups", "security_groups"),
    "nova.keypair": ("/os-keypairs", "keypairs"),
    "nova.network": ("/networks", "networks"),
    **{f"{it}.flavor": ("/flavors", "flavors") for it in ("nova", "trove")},
    "nova.server": ("/servers", "servers"),
    **{
        f"neutron.{it}": (f"/{it}s", f"{it}s")
        for it in ("network", "subnet", "subnetpool", "port", "router")
    },
    **{
        f"octavia.{it}": (f"/lbaas/{it}s", f"{it}s")
        for it in ("flavor", "listener", "loadbalancer", "pool")
    },
}
"""For each constraint whose objects a member may list: the path, and the response's key."""


def choices(connection: Connection, constraint: str) -> list[str]:
    """The values to offer for a custom constraint: each object's name, or its id if the name is
    missing or ambiguous.
    """
    if constraint not in LISTINGS:
        return []
    (service, _), (path, key) = FINDERS[constraint], LISTINGS[constraint]
    page = connection.request(service, "GET", path, params={"limit": MOST_CHOICES})
    found = [it.get("keypair", it) for it in (page or {}).get(key, ())][:MOST_CHOICES]
    names = Counter(it.get("name") for it in found if it.get("name"))
    return sorted(str(it["name" if names[it.get("name")] == 1 else "id"]) for it in found)


def availability_zones(connection: Connection) -> list[str]:
    zones = connection.request("compute", "GET", "/os-availability-zone")["availabilityZoneInfo"]
    return [zone["zoneName"] for zone in zones]
