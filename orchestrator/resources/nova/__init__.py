"""The OS::Nova types."""

from .aggregate import HostAggregate
from .flavor import Flavor
from .key_pair import KeyPair
from .quota import Quota
from .server import Server
from .server_group import ServerGroup

TYPES = [Flavor, HostAggregate, KeyPair, Quota, Server, ServerGroup]
