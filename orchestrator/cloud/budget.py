"""Limits the requests that a worker sends to a cloud unasked. Commands are not limited."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import Any

from .client import Connection

BURST_SECONDS = 10
"""How many seconds' worth of unused requests can be saved up."""
SCANS_SHARE = 0.2
"""The part of the rate that scans of single stacks get, however many listings are due."""


class _Bucket:
    def __init__(self, per_second: float, now: datetime) -> None:
        self.capacity = self._tokens = per_second * BURST_SECONDS
        self._rate, self._counted_at = per_second, now

    def left(self, now: datetime) -> float:
        seconds = max(0, (now - self._counted_at).total_seconds())
        return min(self.capacity, self._tokens + seconds * self._rate)

    def take_one(self, now: datetime) -> None:
        self._tokens, self._counted_at = self.left(now) - 1, now


class Budget:
    """A token bucket for each cloud.

    Work asks before it starts, and pays as it goes. So nothing sleeps, and a long listing is never
    cut short: it leaves a debt, which delays the next work.
    """

    def __init__(self, per_second: float) -> None:
        self.per_second, self._lock = per_second, Lock()
        self._buckets: dict[Hashable, tuple[_Bucket, _Bucket]] = {}
        """For each cloud, the bucket of all its requests, and that of the scans' share."""

    def allows_listing(self, cloud: Hashable, now: datetime) -> bool:
        return self._of(cloud, now)[0].left(now) > 0

    def allows_scan(self, cloud: Hashable, now: datetime) -> bool:
        """Beyond their share, scans leave half the bucket to listings, which each serve many."""
        whole, share = self._of(cloud, now)
        return whole.left(now) > whole.capacity / 2 or share.left(now) > 0

    def spend(self, cloud: Hashable, now: datetime, *, is_scan: bool) -> None:
        whole, share = self._of(cloud, now)
        with self._lock:
            if is_scan and whole.left(now) <= whole.capacity / 2:
                share.take_one(now)
            whole.take_one(now)

    def _of(self, cloud: Hashable, now: datetime) -> tuple[_Bucket, _Bucket]:
        rates = self.per_second, self.per_second * SCANS_SHARE
        return self._buckets.get(cloud) or self._buckets.setdefault(
            cloud, (_Bucket(rates[0], now), _Bucket(rates[1], now))
        )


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
