"""The OS::Nova types."""

from .server import Server
from .server_group import ServerGroup

TYPES = [Server, ServerGroup]
