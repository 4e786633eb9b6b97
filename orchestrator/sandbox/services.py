"""The sandbox's services, by their type in the catalog."""

from . import (
    aetos,
    aodh,
    barbican,
    cinder,
    designate,
    glance,
    keystone,
    magnum,
    manila,
    neutron,
    nova,
    octavia,
    swift,
    trove,
)

SERVICES = {
    "compute": nova.service,
    "network": neutron.service,
    "image": glance.service,
    "block-storage": cinder.service,
    "object-store": swift.service,
    "dns": designate.service,
    "database": trove.service,
    "load-balancer": octavia.service,
    "alarming": aodh.service,
    "key-manager": barbican.service,
    "metric-storage": aetos.service,
    "identity": keystone.service,
    "shared-file-system": manila.service,
    "container-infrastructure-management": magnum.service,
}
