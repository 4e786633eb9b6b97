"""The OS::Octavia types."""

from .balancer import Listener, LoadBalancer
from .l7 import L7Policy, L7Rule
from .offerings import AvailabilityZone, AvailabilityZoneProfile, Flavor, FlavorProfile
from .pools import HealthMonitor, Pool, PoolMember
from .quota import Quota

TYPES = [
    AvailabilityZone,
    AvailabilityZoneProfile,
    Flavor,
    FlavorProfile,
    HealthMonitor,
    L7Policy,
    L7Rule,
    Listener,
    LoadBalancer,
    Pool,
    PoolMember,
    Quota,
]
