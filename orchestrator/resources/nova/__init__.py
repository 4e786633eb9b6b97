"""The OS::Nova types."""

from .key_pair import KeyPair
from .server import Server
from .server_group import ServerGroup

TYPES = [KeyPair, Server, ServerGroup]
