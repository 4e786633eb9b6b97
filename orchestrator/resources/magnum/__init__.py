"""The OS::Magnum types."""

from .cluster import Bay, Cluster
from .cluster_template import ClusterTemplate

TYPES = [Bay, Cluster, ClusterTemplate]
