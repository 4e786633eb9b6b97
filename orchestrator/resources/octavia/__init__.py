"""The OS::Octavia types."""

from .balancer import Listener, LoadBalancer
from .pools import HealthMonitor, Pool, PoolMember

TYPES = [HealthMonitor, Listener, LoadBalancer, Pool, PoolMember]
