"""Limits the requests that a worker sends to a cloud unasked. Commands are not limited."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import Any

from .client import Connection

BURST_SECONDS = 10
"""How many seconds' worth of unused requests can be saved up."""


class Budget:
    """A token bucket for each cloud.

    Work asks before it starts, and pays as it goes. So nothing sleeps, and a long listing is never
    cut short: it leaves a debt, which delays the next work.
    """

    def __init__(self, per_second: float) -> None:
        self._rate, self._lock = per_second, Lock()
        self._capacity = per_second * BURST_SECONDS
        self._buckets: dict[Hashable, tuple[float, datetime]] = {}

    def allows_listing(self, cloud: Hashable, now: datetime) -> bool:
        return self._left(cloud, now) > 0

    def allows_scan(self, cloud: Hashable, now: datetime) -> bool:
        """Scans of single stacks leave half for shared listings, which each serve many."""
        return self._left(cloud, now) > self._capacity / 2

    def spend(self, cloud: Hashable, now: datetime) -> None:
        with self._lock:
            self._buckets[cloud] = self._left(cloud, now) - 1, now

    def _left(self, cloud: Hashable, now: datetime) -> float:
        left, then = self._buckets.get(cloud, (self._capacity, now))
        return min(self._capacity, left + max(0, (now - then).total_seconds()) * self._rate)


@dataclass(frozen=True)
class Metered:
    """A connection that reports each request and lookup."""

    connection: Connection
    spend: Callable[[], None]

    def request(self, service: str, method: str, path: str, **options: Any) -> Any:
        self.spend()
        return self.connection.request(service, method, path, **options)

    def find(self, service: str, kind: str, name_or_id: str) -> Mapping[str, Any]:
        self.spend()
        return self.connection.find(service, kind, name_or_id)

    def discover(self, service: str) -> None:
        self.connection.discover(service)

    def regions(self, wanted: str) -> set[str]:
        return self.connection.regions(wanted)
