from . import balancers, pools, statistics
from .api import service
from .stubs import STUBS

__all__ = ["STUBS", "balancers", "pools", "service", "statistics"]
