from . import agents, floating, networks, ports, routers, security, subnets
from .api import service
from .floating import floating_addresses
from .given import STUBS, provision

__all__ = [
    "STUBS",
    "agents",
    "floating",
    "floating_addresses",
    "networks",
    "ports",
    "provision",
    "routers",
    "security",
    "service",
    "subnets",
]
