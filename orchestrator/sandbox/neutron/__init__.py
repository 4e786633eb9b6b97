from . import agents, extensions, floating, networks, ports, routers, security, subnets, trunks
from .api import service
from .floating import floating_addresses
from .given import STUBS, provision

__all__ = [
    "STUBS",
    "agents",
    "extensions",
    "floating",
    "floating_addresses",
    "networks",
    "ports",
    "provision",
    "routers",
    "security",
    "service",
    "subnets",
    "trunks",
]
