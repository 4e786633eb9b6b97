"""The connections that reach a project's load balancers. Nothing runs: they follow the clock."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from random import Random

from .models import Tenant

_QUIET = 0.15
"""The share of the peak that a pattern has at its lowest."""


@dataclass(frozen=True)
class Pattern:
    title: str
    share: Callable[[float], float]
    """The share of the peak, given the seconds since the pattern began."""


def _wave(seconds: float, period: float = 240) -> float:
    return _QUIET + (1 - _QUIET) * (1 - math.cos(math.tau * seconds / period)) / 2


def _spike(seconds: float) -> float:
    return 1 if 30 <= seconds % 600 < 150 else _QUIET


def _day(seconds: float) -> float:
    noise = Random(int(seconds // 5)).uniform(0.8, 1)
    return _wave(seconds, period=24 * 60) * noise


PATTERNS: Mapping[str, Pattern] = {
    "wave": Pattern("A wave every 4 minutes", _wave),
    "spike": Pattern("A 2-minute spike every 10 minutes", _spike),
    "day": Pattern("A noisy day, in 24 minutes", _day),
}


def connections_at(tenant: Tenant, now: datetime) -> int:
    if not tenant.pattern or tenant.pattern_began_at is None:
        return tenant.connections
    seconds = max(0, (now - tenant.pattern_began_at).total_seconds())
    return round(tenant.connections * PATTERNS[tenant.pattern].share(seconds))


def set_traffic(tenant: Tenant, now: datetime, connections: int, pattern: str = "") -> None:
    """Hold the traffic at `connections`, or play a pattern from its start with that as its peak."""
    tenant.connections, tenant.pattern = connections, pattern
    tenant.pattern_began_at = now if pattern else None
    tenant.save(update_fields=["connections", "pattern", "pattern_began_at"])
