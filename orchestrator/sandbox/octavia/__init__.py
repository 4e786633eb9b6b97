from . import balancers, l7, pools, statistics
from .api import service
from .stubs import STUBS

__all__ = ["STUBS", "balancers", "l7", "pools", "service", "statistics"]
