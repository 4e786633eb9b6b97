"""Listings that all the stacks of a project share, to learn which of their objects have changed.

A listing may be stale or skip objects, so it never answers for an object, and keeps only a digest
of each. A stack whose object has changed reads that object itself.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from threading import Lock
from typing import Any, NamedTuple

from msgspec import json

from .client import Cloud, Json

PAGE = 500
OBJECTS_PER_READ = 100
"""Listing this many objects is taken to cost as much as one stack's own read."""
FULL_EVERY = timedelta(minutes=10)
"""Nova does not count a new tag or new metadata as a change, so only a full listing shows it."""
OVERLAP = timedelta(seconds=10)
"""How far a request for changes reaches back, for lagging reads and for clocks that differ."""
UNUSED_FOR = timedelta(minutes=15)
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Listable:
    """A collection in a cloud, such as Nova's servers."""

    service: str
    path: str
    plural: str
    by: str = "id"
    """The field by which objects are looked up. Those that share its value count as one."""
    has_changes_since: bool = False
    is_busy: Callable[[Json], bool] | None = field(default=None, compare=False)
    """Whether a listed object is changing. Without it, no wait relies on the listing."""


class Entry(NamedTuple):
    digest: int
    """0 for an object that is gone."""
    is_busy: bool
    asked_at: datetime
    """When the request that first showed it like this was sent."""
    noticed_at: datetime
    """When it was last found to have changed."""


class Listing:
    """What is known of one collection, as one set of credentials sees it in one region."""

    def __init__(self, listable: Listable, now: Callable[[], datetime]) -> None:
        self.listable, self._now, self._lock = listable, now, Lock()
        self.entries: dict[str, Entry] = {}
        self.used_at = now()
        self.read_at: datetime | None = None
        """When the last reading that succeeded began."""
        self.full_at: datetime | None = None
        """The same for the last one of every object."""
        self.known_from: datetime | None = None
        """Every change from then until `read_at` has been seen."""
        self.size = 0
        """The number of objects. It is a lower bound if the last full reading was given up."""

    def is_worth_reading(self, stacks: int) -> bool:
        """Whether a full listing costs less than it would for so many stacks to read their own."""
        return self.size <= stacks * OBJECTS_PER_READ

    @property
    def needs_full_reading(self) -> bool:
        return not (
            self.listable.has_changes_since
            and self.full_at
            and self._now() < self.full_at + FULL_EVERY
        )

    def read_all(self, cloud: Cloud, stacks: int) -> bool:
        """List every object. Gives up, and returns False, if that is too much for `stacks`."""
        asked_at = self.used_at = self._now()
        found = self._summarize(self._list(cloud), most=stacks * OBJECTS_PER_READ)
        if found is None:
            self.size = 2 * stacks * OBJECTS_PER_READ  # try again once the stacks have doubled
            return False
        with self._lock:
            # That a busy object is listed for the first time is no news to its stack.
            for key in found.keys() - self.entries.keys():
                self.entries[key] = Entry(*found[key], asked_at, _NEVER)
            self._store(
                {key: (0, False) for key, it in self.entries.items() if it.digest} | found, asked_at
            )
            self.size, self.full_at = len(found), asked_at
            self.known_from = self.known_from or asked_at
        return True

    def read_changes(self, cloud: Cloud) -> None:
        """List what has changed since the last reading. This needs no full one before it."""
        asked_at = self.used_at = self._now()
        since = self.read_at or asked_at
        query = {"changes-since": f"{since - OVERLAP:%Y-%m-%dT%H:%M:%SZ}"}
        found = self._summarize(self._list(cloud, **query)) or {}
        with self._lock:
            self._store(found, asked_at)
            self.known_from = self.known_from or since

    def digest(self, key: str) -> int:
        return entry.digest if (entry := self.entries.get(key)) else 0

    def is_still_busy(self, key: str, seen_at: datetime) -> bool:
        """Whether an object that its stack saw busy at `seen_at` has not changed since."""
        if entry := self.entries.get(key):
            return entry.is_busy and entry.noticed_at <= seen_at
        is_missing = self.full_at is not None and self.full_at > seen_at
        return self.known_from is not None and self.known_from <= seen_at and not is_missing

    def _list(self, cloud: Cloud, **query: Any) -> Iterator[Json]:
        what = self.listable
        return cloud.service(what.service).list(what.path, what.plural, limit=PAGE, **query)

    def _summarize(
        self, objects: Iterable[Json], most: float = float("inf")
    ) -> dict[str, tuple[int, bool]] | None:
        digests, busy, is_busy = defaultdict[str, int](int), set(), self.listable.is_busy
        for count, listed in enumerate(objects, 1):
            if count > most:
                return None
            key, is_gone = listed[self.listable.by], listed.get("status") == "DELETED"
            digests[key] += 0 if is_gone else checksum(listed)  # a sum, since order varies
            if is_busy and not is_gone and is_busy(listed):
                busy.add(key)
        return {key: (digest, key in busy) for key, digest in digests.items()}

    def _store(self, found: Mapping[str, tuple[int, bool]], asked_at: datetime) -> None:
        now = self._now()
        long_ago, entries = now - UNUSED_FOR, self.entries.items()
        for key in [key for key, it in entries if not it.digest and it.asked_at < long_ago]:
            del self.entries[key]
        for key, (digest, is_busy) in found.items():
            old = self.entries.get(key)
            # A slow listing must not undo what a later one has shown.
            if old is None or (old.digest != digest and old.asked_at <= asked_at):
                self.entries[key] = Entry(digest, is_busy, asked_at, now)
        self.read_at = max(asked_at, self.read_at or asked_at)


class Listings:
    """The listings of one worker."""

    def __init__(self) -> None:
        self._listings: dict[Hashable, Listing] = {}
        self._lock = Lock()

    def of(self, viewer: Hashable, listable: Listable, now: Callable[[], datetime]) -> Listing:
        """`viewer` stands for a project, a region and credentials."""
        with self._lock:
            if (key := (viewer, listable)) not in self._listings:
                self._listings[key] = Listing(listable, now)
            self._listings[key].used_at = now()
            return self._listings[key]

    def forget_unused(self, now: datetime) -> None:
        with self._lock:
            listings = self._listings.items()
            self._listings = {key: it for key, it in listings if it.used_at > now - UNUSED_FOR}


def checksum(value: object) -> int:
    return int.from_bytes(blake2b(json.encode(value, order="sorted"), digest_size=7).digest())
