from . import networks, ports
from .api import service

__all__ = ["networks", "ports", "service"]
