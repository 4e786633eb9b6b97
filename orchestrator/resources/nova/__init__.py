"""The OS::Nova types."""

from .key_pair import KeyPair
from .quota import Quota
from .server import Server
from .server_group import ServerGroup

TYPES = [KeyPair, Quota, Server, ServerGroup]
