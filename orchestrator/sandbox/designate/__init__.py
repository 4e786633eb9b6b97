from . import record_sets
from .zones import INVENTORS, service

__all__ = ["INVENTORS", "record_sets", "service"]
