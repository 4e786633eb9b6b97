from collections.abc import Callable

from ..models import Tenant
from . import states
from .alarms import service

INVENTORS: dict[str, Callable[[Tenant, str], None]] = {}
"""No template names an alarm that exists."""

__all__ = ["INVENTORS", "service", "states"]
