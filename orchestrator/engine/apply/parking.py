"""Spares a root stack its turns while a shared listing shows that its polls would find nothing new.

Such a root is parked. Its coroutines know nothing of that: their timers only end late. Its due time
in the database is a few seconds ahead, and the worker keeps moving it. So if the worker dies, the
root comes due and is polled as usual.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from threading import Lock

from orchestrator.cloud.errors import CloudError
from orchestrator.cloud.listings import Listing
from orchestrator.engine.connections import Connections
from orchestrator.engine.coroutines.loop import Poll
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.due_times import reschedule

logger = logging.getLogger(__name__)

FEWEST_STACKS = 3
"""Fewer stacks than this poll for themselves."""
MANY_STACKS = 100
"""With this many waiting stacks, Nova gets a full listing now and then, for missed changes."""
READ_EVERY = timedelta(seconds=2)
OBJECTS_PER_SECOND = 500
"""A large collection that has no `changes-since` is listed only as often as this allows."""
STALE_AFTER = timedelta(seconds=30)
"""Once a listing is this much overdue, its stacks poll for themselves, and report any error."""
HOLD = timedelta(seconds=6)
"""How far ahead a parked root's due time is."""
FALLBACK_PER_STACK = timedelta(seconds=0.25)
SHORTEST_FALLBACK, LONGEST_FALLBACK = timedelta(seconds=20), timedelta(minutes=15)
"""A parked root polls after this long whatever the listing shows: later, the more there are."""


@dataclass(eq=False)
class _Waiter:
    polls: Collection[Poll]
    connections: Connections
    until: datetime
    """When it needs a turn in any case."""
    due_at: datetime | None = None
    """Its due time in the database, if it is parked."""


class Parking:
    """The roots that wait for listed objects, and whose last turn was on this worker."""

    def __init__(self, runtime: Runtime, wake: Callable[[str], None]) -> None:
        self._runtime, self._wake, self._lock = runtime, wake, Lock()
        self._waiters: dict[str, _Waiter] = {}
        self._by_listing: dict[Listing, dict[str, _Waiter]] = {}
        self._reading: dict[Listing, datetime] = {}
        """When each listing may next be read."""
        self._held_until = runtime.now()

    def note(
        self,
        root_id: str,
        connections: Connections,
        polls: Collection[Poll],
        until: datetime,
        *,
        may_park: bool,
    ) -> datetime | None:
        """Record what a root waits for after a turn. If that parks it, returns its due time."""
        now, listings = self._runtime.now(), dict.fromkeys(it.listing for it in polls)
        with self._lock:
            self._forget(root_id)
            if not polls:
                return None
            self._waiters[root_id] = waiter = _Waiter(polls, connections, until)
            for listing in listings:
                self._by_listing.setdefault(listing, {})[root_id] = waiter
            sharers = min(len(self._by_listing[it]) for it in listings)
            fallback = min(max(SHORTEST_FALLBACK, sharers * FALLBACK_PER_STACK), LONGEST_FALLBACK)
            waiter.until = min(until, now + fallback)
            if may_park and sharers >= FEWEST_STACKS and waiter.until > now + HOLD:
                live = {it for it in listings if _is_live(it, now)}
                waiter.due_at = self._next_hold(now) if _has_no_news(waiter, live) else None
            return waiter.due_at

    def refresh(self, start: Callable[..., None]) -> None:
        """Start the listings that are due, and hold or wake each parked root. Call every second."""
        now = self._runtime.now()
        with self._lock:
            shared = [it for it, roots in self._by_listing.items() if len(roots) >= FEWEST_STACKS]
            self._reading = {it: self._reading.get(it, now) for it in shared}
            due = [it for it in shared if self._reading[it] <= now]
            self._reading |= dict.fromkeys(due, now + self._runtime.call_timeout)
        for listing in due:
            start(self._read, listing, lane=listing)
        self._wake_those_with_news()
        self._hold_the_others()

    def _read(self, listing: Listing) -> None:
        with self._lock:
            waiters = list(self._by_listing.get(listing, {}).values())
        # Timers fire a little late, so aim early, or every other round would be missed.
        again_at = self._runtime.now() + _interval(listing) * 0.9
        try:
            if waiters:
                self._list(listing, waiters[-1], len(waiters))
        except CloudError as error:
            logger.debug("A shared listing of %s failed.", listing.listable.plural)
            again_at = max(again_at, self._runtime.now() + timedelta(seconds=error.retry_after))
        finally:
            with self._lock:
                self._reading[listing] = again_at
        self._wake_those_with_news()

    def _list(self, listing: Listing, waiter: _Waiter, stacks: int) -> None:
        connections, has_changes = waiter.connections, listing.listable.has_changes_since
        region = next(it.region for it in waiter.polls if it.listing is listing)
        if not self._runtime.budget.allows_listing(connections.cloud_id, self._runtime.now()):
            return
        cloud = connections.budgeted_cloud(region)
        wants_all = listing.needs_full_reading and (stacks >= MANY_STACKS or not has_changes)
        if wants_all and listing.is_worth_reading(stacks) and listing.read_all(cloud, stacks):
            return
        if has_changes:
            listing.read_changes(cloud)

    def _wake_those_with_news(self) -> None:
        now, woken = self._runtime.now(), defaultdict(list)
        with self._lock:
            live = {it for it in self._by_listing if it in self._reading and _is_live(it, now)}
            for root_id, waiter in list(self._waiters.items()):
                if waiter.due_at and not (now < waiter.until and _has_no_news(waiter, live)):
                    woken[waiter.due_at].append(root_id)
                    waiter.due_at, waiter.until = None, now + SHORTEST_FALLBACK
                elif now >= waiter.until:  # its turns have moved to another worker
                    self._forget(root_id)
        for due_at, root_ids in woken.items():
            for root_id in reschedule(root_ids, due_at, now):
                self._wake(root_id)

    def _hold_the_others(self) -> None:
        expiring = defaultdict[datetime, dict[str, _Waiter]](dict)
        with self._lock:
            until = self._next_hold(self._runtime.now())
            for root_id, waiter in self._waiters.items():
                if waiter.due_at and waiter.due_at != until:
                    expiring[waiter.due_at][root_id] = waiter
        for due_at, waiters in expiring.items():
            held = set(reschedule(waiters, due_at, until))
            with self._lock:
                for root_id, waiter in waiters.items():
                    if waiter.due_at and root_id in held:
                        waiter.due_at = until
                    elif waiter.due_at:  # it has a new command, or is in a turn
                        waiter.due_at, waiter.until = None, until + SHORTEST_FALLBACK

    def _next_hold(self, now: datetime) -> datetime:
        """Return the due time for parked roots. They share it, so one statement moves them all."""
        if self._held_until < now + HOLD / 2:
            self._held_until = now + HOLD
        return self._held_until

    def _forget(self, root_id: str) -> None:
        if waiter := self._waiters.pop(root_id, None):
            for listing in {it.listing for it in waiter.polls}:
                del self._by_listing[listing][root_id]
                if not self._by_listing[listing]:
                    del self._by_listing[listing]


def _has_no_news(waiter: _Waiter, live: Collection[Listing]) -> bool:
    return all(
        it.listing in live and it.listing.is_still_busy(it.key, it.seen_at) for it in waiter.polls
    )


def _interval(listing: Listing) -> timedelta:
    if listing.listable.has_changes_since:
        return READ_EVERY
    return max(READ_EVERY, timedelta(seconds=len(listing.entries) / OBJECTS_PER_SECOND))


def _is_live(listing: Listing, now: datetime) -> bool:
    return listing.read_at is not None and now < listing.read_at + _interval(listing) + STALE_AFTER
