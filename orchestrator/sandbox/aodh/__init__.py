from . import states
from .alarms import service

__all__ = ["service", "states"]
