from . import record_sets
from .zones import STUBS, service

__all__ = ["STUBS", "record_sets", "service"]
