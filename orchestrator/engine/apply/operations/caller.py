"""Calls a resource type's methods for an operation, with retries, and waits between calls."""

import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Set
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from typing import TypeVar

from orchestrator.cloud.client import Cloud
from orchestrator.cloud.errors import CloudError, NotYet, PluginLoops, TemporaryError
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Action, RepairScope
from orchestrator.engine.coroutines.loop import Poll, Promise
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import scrub
from orchestrator.resources.base import Seen, Target
from orchestrator.resources.plugins import is_plugin

from .deadlines import Deadlines
from .failures import Failure, Failures
from .targets import make_target
from .workspace import Workspace

T = TypeVar("T")
Errors = type[CloudError] | tuple[type[CloudError], ...]

POLL_SECONDS = ((10, 0.5), (60, 2.0), (math.inf, 4.0))
"""Pairs of (seconds waited so far, poll interval).

Each interval divides the next, so that the polls of different resources coincide.
"""
LONGEST_BACKOFF = 32.0

_INTERRUPTED = "Its worker stopped. Waiting until any request that it sent has ended"


class Abandoned(Exception):
    """Ends a call or wait for a resource that is about to be deleted."""


class Caller:
    def __init__(
        self, workspace: Workspace, command: CommandRecord, failures: Failures, deadlines: Deadlines
    ) -> None:
        self._graph, self._journal, self._loop = workspace.graph, workspace.journal, workspace.loop
        self._runtime, self._command = workspace.runtime, command
        self._failures, self._deadlines = failures, deadlines
        self.cloud_in = cache(workspace.connections.cloud)
        self._workspace = workspace
        self._locks_held: dict[str, str] = {}
        self._call_deadlines: dict[str, datetime] = {}
        self.abandoned: set[str] = set()
        """The ids of the rows whose calls and waits should end with `Abandoned`."""

    def cloud(self, row: ResourceRecord) -> Cloud:
        return self.cloud_in(self._graph.region(row))

    def target(self, row: ResourceRecord) -> Target:
        name, runtime = self._graph.physical_name(row), self._runtime
        cloud, started_at = self.cloud(row), self._command.started_at
        target = make_target(row, name, self._graph, cloud, runtime, started_at)
        if not (row.is_in_cloud and row.is_busy and row.stage == Stage.CREATED):
            return target
        if not (left := self._graph.ignored_in(row) | row.differing):
            return target
        # Drift never enters `unapplied`, or the update after a failed repair would correct it too.
        is_repair = row.action == Action.UPDATE and self._command.repair_scope is RepairScope.ALL
        drifted = row.drifted if is_repair else []
        changed = (row.type.properties.keys() & drifted).union(target.changed)
        return replace(target, drifted=drifted, changed=changed, kept=left - changed)

    async def call(self, row: ResourceRecord, method: Callable[[Target], T]) -> T:
        """Call a method of the row's type that only reads."""
        return await self._call(row, method, lambda: None, frozenset())

    async def change(
        self,
        row: ResourceRecord,
        method: Callable[[Target], T],
        intent: Callable[[], None] = lambda: None,
    ) -> T:
        """Call a method that may change the cloud. What `intent` records is committed first."""
        return await self._call(row, method, intent, {row.id, self._locks_held.get(row.id, row.id)})

    async def _call(
        self,
        row: ResourceRecord,
        method: Callable[[Target], T],
        intent: Callable[[], None],
        changes: Set[str],
    ) -> T:
        def at_launch() -> None:
            self._raise_if_abandoned(row)
            if row.is_in_cloud:
                intent()

        if row.is_in_cloud or is_plugin(row.type):
            await self.wait_until_quiet(row)
            return await self.submit(row, partial(method, self.target(row)), at_launch, changes)
        return method(self.target(row))

    def in_flight_until(self, name: str) -> datetime:
        """When no earlier worker's request can change this row, backup or lock any more."""
        now = self._runtime.now()
        return max(now, self._workspace.in_flight_until.get(name, now))

    async def wait_until_quiet(self, row: ResourceRecord, name: str = "") -> None:
        """Wait out any request that a dead or stalled worker sent for the row, or for `name`.

        It may still take effect, so until then a read proves nothing, and a change may be undone.
        """
        if (until := self.in_flight_until(name or row.id)) > self._runtime.now():
            if row.is_busy and row.id in self._graph.resources:
                self._journal.set_reason(row, _INTERRUPTED, until=until)
            await self._loop.sleep_until(until)

    @asynccontextmanager
    async def locking(self, row: ResourceRecord, key: str) -> AsyncIterator[None]:
        """Hold a lock for the row's action. Its requests keep the lock, should this worker die."""
        say = partial(self._journal.set_reason, row, f"Waiting for its turn at {key}")
        async with self._workspace.locks.at(key, on_wait=say):
            await self.wait_until_quiet(row, key)
            self._locks_held[row.id] = key
            try:
                yield
            finally:
                self._locks_held.pop(row.id, None)

    def submit(
        self,
        row: ResourceRecord,
        work: Callable[[], T],
        at_launch: Callable[[], None] = lambda: None,
        changes: Set[str] = frozenset(),
    ) -> Promise[T]:
        """Run `work` on another thread. If it hangs, the row times out as in any other wait."""

        def deadline() -> tuple[datetime, Exception]:
            if row.id in self.abandoned:
                return self._runtime.now(), Abandoned()
            when, verdict = self._deadlines.of(row)
            failure = Failure(f"{verdict} A call of {row.type.name} did not return.")
            return min(when, self._call_deadlines.get(row.id, when)), failure

        lane = self._graph.site.project_id, row.type
        return self._loop.call(work, at_launch, lane, deadline, changes)

    @contextmanager
    def calls_ending_soon(self, row: ResourceRecord) -> Iterator[None]:
        """Fail a hung call after one call timeout, for a step that is optional."""
        self._call_deadlines[row.id] = self._runtime.now()
        try:
            yield
        finally:
            del self._call_deadlines[row.id]

    async def retry(
        self,
        row: ResourceRecord,
        attempt: Callable[[], Awaitable[T]],
        through: Errors = TemporaryError,
    ) -> T:
        """Retry `attempt` on `NotYet` and on the errors in `through`, until the row's deadline."""
        backoff = 1.0
        while True:
            try:
                return await attempt()
            except PluginLoops as error:  # ends the row as a call that hangs does
                raise Failure(self._failures.explain(row, error)) from None
            except NotYet as blocker:
                await self.pause(row, str(blocker))
            except through as error:
                doing = f"Trying again after: {self._failures.explain(row, error)}"
                await self.pause(row, doing, backoff, at_least=error.retry_after)
                backoff = min(backoff * 2, LONGEST_BACKOFF)

    async def pause(
        self,
        row: ResourceRecord,
        doing: str,
        seconds: float = 0,
        at_least: float = 0,
        poll: Poll | None = None,
    ) -> None:
        """Sleep until the next poll, with `doing` as the row's reason.

        Polls are aligned to the clock, so that one listing serves all rows.
        """
        now = self._runtime.now()
        waited = (now - (row.started_at or now)).total_seconds()
        every = seconds or next(every for until, every in POLL_SECONDS if waited < until)
        next_round = datetime.fromtimestamp(
            ((now.timestamp() + at_least) // every + 1) * every, UTC
        )
        # Showing each poll's time would cost a write for every row in every round.
        deadline = self._show_wait(row, doing, retry_at=next_round if seconds else None)
        when, loop = min(next_round, deadline), self._loop
        await (loop.sleep_until_poll(poll, when, deadline) if poll else loop.sleep_until(when))
        self._raise_if_abandoned(row)

    async def wait(self, row: ResourceRecord, seen: Seen) -> None:
        """Wait for a signal or for `seen.until`. A resource in no cloud needs no polling."""
        await self.sleep_until(
            self._show_wait(row, seen.detail, until=seen.until), row.id, seen.awaits
        )
        self._raise_if_abandoned(row)

    def sleep_until(self, until: datetime, *row_ids: str) -> Awaitable[None]:
        """Sleep, but wake early if one of these rows gets a notice or the operation halts."""
        return self._loop.sleep_until(until, self._failures.topic, *filter(None, row_ids))

    def _show_wait(
        self,
        row: ResourceRecord,
        doing: str,
        retry_at: datetime | None = None,
        until: datetime | None = None,
    ) -> datetime:
        """Record the wait and return its latest end.

        Raises if the row timed out or is abandoned.
        """
        self._raise_if_abandoned(row)
        deadline = self._deadlines.check(row, doing)
        until = min(until or deadline, deadline)
        # A failed row keeps the reason for its failure. A backup may wait on a row of no stack.
        if not row.has_failed and row.id in self._graph.resources:
            self._journal.set_reason(row, scrub(doing, row.properties), retry_at, until)
        return until

    def _raise_if_abandoned(self, row: ResourceRecord) -> None:
        if row.id in self.abandoned:
            raise Abandoned
