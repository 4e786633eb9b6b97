from . import balancers, pools
from .api import service
from .stubs import STUBS

__all__ = ["STUBS", "balancers", "pools", "service"]
