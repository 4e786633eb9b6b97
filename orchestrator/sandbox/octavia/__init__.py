from . import balancers, pools
from .api import service
from .inventors import INVENTORS

__all__ = ["INVENTORS", "balancers", "pools", "service"]
