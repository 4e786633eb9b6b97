"""One command being carried out: its deadline, its cloud, and what has failed so far."""

import logging
import math
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from typing import Any, TypeVar

from orchestrator.cloud.client import Cloud
from orchestrator.cloud.errors import CloudError, NotYet, TemporaryError
from orchestrator.engine.coroutines.loop import Promise
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import PATH_SEPARATOR, Graph
from orchestrator.engine.state.records import CommandRecord, ResourceRecord, StackRecord
from orchestrator.engine.state.secrets import quotable
from orchestrator.language.problems import TemplateError
from orchestrator.language.values import is_secret, reveal, scrub, select, taint
from orchestrator.ops.outages import DATABASE_OUTAGE
from orchestrator.ops.tracing import frames_of, tracing
from orchestrator.resources.base import Seen, Target
from orchestrator.resources.nesting import NestedType
from orchestrator.resources.plugins import is_plugin
from orchestrator.resources.waits import later
from orchestrator.status import Action, Kind, Mending, State

from .workspace import Workspace

T = TypeVar("T")
Errors = type[CloudError] | tuple[type[CloudError], ...]
logger = logging.getLogger(__name__)

POLL_SECONDS = ((10, 0.5), (60, 2.0), (math.inf, 4.0))
"""Until it has waited so long, how often to look. Each divides the next, so rounds coincide."""
LONGEST_BACKOFF = 32.0
GRACE_AFTER_FAILURE = timedelta(minutes=4)
"""For signals and delays: what should have signalled may be the very thing that failed."""
GRACE_AFTER_CANCEL = timedelta(minutes=1)
"""For work in the cloud, which cannot be called back."""
TIME_TO_RESTORE = timedelta(minutes=15)
"""For giving an object back what it released, even if the operation's own time is up."""
MOST_REMARKS = 3


class Failure(Exception):
    """A resource failed, for the reason given."""


class Abandoned(Exception):
    """The resource is about to be deleted, so there is no point in going on."""


class Operation:
    def __init__(
        self, workspace: Workspace, command: CommandRecord, *, is_resumed: bool = False
    ) -> None:
        self.workspace, self.command, self.is_resumed = workspace, command, is_resumed
        self.graph, self.journal, self.loop = workspace.graph, workspace.journal, workspace.loop
        self.now = workspace.runtime.now
        self._cloud_in = cache(workspace.connections.cloud)
        self.abandoned: set[str] = set()
        self._cut_short: set[str] = set()
        """The rows that were given less time because the operation had halted."""
        self._call_deadlines: dict[str, datetime] = {}
        self._extensions: dict[str, datetime] = {}
        assert command.deadline is not None
        self.deadline = command.deadline
        self.is_cancel = command.kind is Kind.CANCEL and not command.is_rolling_back
        self.making = Action.ADOPT if command.is_adoption else Action.CREATE
        self.halt_reason = ""
        """Why nothing new starts, such as "because web failed."."""
        self._halted_at = command.started_at
        self._causes: dict[str, str] = {}
        if self.is_cancel:
            self.halt_reason = f"because the {command.action.lower()} was cancelled."
            self._causes[self.graph.root.id] = f"Stack {command.action} cancelled"
            if command.arguments["rollback"] and command.rollback_target(self.graph.root) is None:
                self._causes[self.graph.root.id] += ", too late to roll back"

    def inheritance(self, row: ResourceRecord) -> dict[str, Any] | None:
        """In an adoption, what the export says of this resource."""
        path = [key for it in reversed(self.graph.lineage(row)) for key in ("resources", it.name)]
        found: dict[str, Any] | None = select(self.command.payload, path)
        return found

    # Statuses

    def owns(self, row: ResourceRecord) -> bool:
        """False for work that a superseded command began."""
        return row.command == self.command.id

    def is_at_work(self, row: ResourceRecord) -> bool:
        """Whether this command is making or changing it."""
        return self.owns(row) and row.is_busy and self._is_applying(row)

    def begin(self, row: ResourceRecord, action: str, reason: str = "") -> None:
        if not (self.owns(row) and row.is_busy and row.action == action):
            row.command = self.command.id
            self.journal.set_status(row, action, State.IN_PROGRESS, reason)

    def complete(self, row: ResourceRecord, remark: str = "") -> None:
        lacking = ", ".join(row.unapplied) if row.action != Action.DELETE else ""
        if lacking:
            remark = f"The next update has yet to apply: {lacking}. {remark}".rstrip()
        mended = row.action == Action.UPDATE and self.command.mending is Mending.ALL
        self.journal.set_status(row, row.action, State.COMPLETE, remark, mended=mended)
        if row.action == Action.DELETE:
            self.journal.forget(row)
        elif row.action in (Action.CREATE, Action.UPDATE):
            self.start_cooldown(row)

    def remark(self, row: ResourceRecord, text: str) -> None:
        """Tell of something that was left undone, in an event and in the stack's reason."""
        remarks, remark = (
            self.command.arguments.get("remarks", []),
            f"{self.graph.path(row)}: {text}",
        )
        if remark not in remarks:
            self.journal.event(row, row.action, row.state, text)
            self.command.arguments |= {"remarks": [*remarks, remark][:MOST_REMARKS]}
            self.journal.save(self.command)

    def start_cooldown(self, group: ResourceRecord) -> None:
        if not group.sizing:
            return
        seconds, scaling = group.sizing["cooldown"], self.command.arguments
        if scaling.get("group") == group.id and scaling["cooldown"] is not None:
            seconds = scaling["cooldown"]
        if seconds > 0:
            until = later(self.now(), seconds)
            group.cooldown_until = max(until, group.cooldown_until or until)
            self.journal.save(group)

    def note(self, row: ResourceRecord, seen: Seen | None) -> None:
        if seen and seen.attributes is not None:
            secrets = [row.properties, row.secret_id]
            row.attributes = row.attributes | taint(dict(seen.attributes), secrets)
            self.journal.save(row)

    def fail(self, row: ResourceRecord, cause: str) -> None:
        followed = row.id in self._cut_short
        self.journal.set_status(row, row.action, State.FAILED, cause, followed=followed)
        if self.owns(row):
            self.blame(row, row.reason)

    def refuse(self, row: ResourceRecord, action: str, cause: str) -> None:
        """Fail the operation over a resource to which nothing has happened."""
        self.journal.event(row, action, State.FAILED, cause)
        self.blame(row, cause)

    def conclude(self, owner: ResourceRecord, succeeded: bool) -> bool:
        """End a nested resource as its stack ended."""
        if succeeded:
            self.complete(owner)
        else:
            self._end_waits_for_clean_up(owner)
            cause = self._causes.get(owner.physical_id) or f"Not finished, {self.halt_reason}"
            self.journal.set_status(owner, owner.action, State.FAILED, cause, followed=True)
        return succeeded

    def _end_waits_for_clean_up(self, failed: ResourceRecord) -> None:
        """None will come, and the stacks inside must not outlast the one that holds them."""
        for row in self.graph.below(self.graph.stacks[failed.physical_id]):
            if row.is_nested and self.is_at_work(row):
                self.complete(row)

    # Failures

    @property
    def halted(self) -> bool:
        return bool(self.halt_reason)

    def cause(self, stack: StackRecord) -> str:
        """The first failure at any depth, with its path from this stack."""
        return self._causes[stack.id]

    def recall_failures(self, scope: StackRecord) -> None:
        """After a change of worker, learn from the graph that this command has already failed."""
        rows = [*self.graph.below(scope), *filter(None, [self.graph.owner(scope)])]
        failed = [row for row in rows if row.has_failed and self.owns(row)]
        if self.command.kind in (Kind.SUSPEND, Kind.RESUME):  # these may tell of an older failure
            failed = [row for row in failed if not (row.is_nested and row.followed)]
        for row in sorted(failed, key=lambda row: (row.finished_at, row.is_nested)):
            self.blame(row, row.reason, row.finished_at)

    def blame(self, row: ResourceRecord, cause: str, when: datetime | None = None) -> None:
        if not self.halted:
            self.halt_reason = f"because {self.graph.path(row)} failed."
            self._halted_at = when or self.now()
            self.loop.rouse(self._topic)
        names: list[str] = []
        for each in self.graph.lineage(row):
            names.insert(0, each.name)
            self._causes.setdefault(each.stack_id, f"{PATH_SEPARATOR.join(names)}: {cause}")

    def explain(self, row: ResourceRecord, error: Exception) -> str:
        """An exception as a reason that is safe to show."""
        if isinstance(error, DATABASE_OUTAGE):
            raise error  # no fault of the resource: the turn ends, and a later one goes on
        message = scrub(str(error), quotable(self.graph, row))
        if isinstance(error, Failure | CloudError | TemplateError):
            return message
        cause = type(error).__name__ + ("" if is_secret(row.properties) else f": {message}")
        with tracing(request_id=self.command.request_id):
            logger.error("%s raised %s\n%s", row.type_name, cause, frames_of(error))
        return cause

    # Calling and waiting

    def cloud(self, row: ResourceRecord) -> Cloud:
        return self._cloud_in(self.graph.region(row))

    def target(self, row: ResourceRecord) -> Target:
        name, runtime = self.graph.physical_name(row), self.workspace.runtime
        cloud, started_at = self.cloud(row), self.command.started_at
        target = make_target(row, name, self.graph, cloud, runtime, started_at)
        is_left = row.drift and self.command.mending is not Mending.ALL
        return replace(target, drifted=()) if is_left else target

    async def call(
        self,
        row: ResourceRecord,
        method: Callable[[Target], T],
        intent: Callable[[], None] = lambda: None,
    ) -> T:
        """Run a method of the row's type. What `intent` records is committed first."""

        def at_launch() -> None:
            self._heed_abandonment(row)
            if row.is_in_cloud:
                intent()

        if row.is_in_cloud or is_plugin(row.type):
            return await self.submit(row, partial(method, self.target(row)), at_launch)
        return method(self.target(row))

    def submit(
        self,
        row: ResourceRecord,
        work: Callable[[], T],
        at_launch: Callable[[], None] = lambda: None,
    ) -> Promise[T]:
        """Run `work` on another thread. If it hangs, the row times out as in any other wait."""

        def deadline() -> tuple[datetime, Exception]:
            if row.id in self.abandoned:
                return self.now(), Abandoned()
            when, verdict = self.deadline_for(row)
            failure = Failure(f"{verdict} A call of {row.type.name} did not return.")
            return min(when, self._call_deadlines.get(row.id, when)), failure

        return self.loop.call(work, at_launch, (self.graph.site.project_id, row.type), deadline)

    @contextmanager
    def calls_ending_soon(self, row: ResourceRecord) -> Iterator[None]:
        """For a step that can be done without: a call that hangs fails after one call's timeout."""
        self._call_deadlines[row.id] = self.now()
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
        """Repeat through the cloud's errors, until the deadline."""
        backoff = 1.0
        while True:
            try:
                return await attempt()
            except NotYet as blocker:
                await self.pause(row, str(blocker))
            except through as error:
                doing = f"Trying again after: {self.explain(row, error)}"
                await self.pause(row, doing, backoff, at_least=error.retry_after)
                backoff = min(backoff * 2, LONGEST_BACKOFF)

    async def pause(
        self, row: ResourceRecord, doing: str, seconds: float = 0, at_least: float = 0
    ) -> None:
        """Wait for the next round, showing why. Rounds coincide, so one listing serves all."""
        now = self.now()
        waited = (now - (row.started_at or now)).total_seconds()
        every = seconds or next(every for until, every in POLL_SECONDS if waited < until)
        next_round = datetime.fromtimestamp(
            ((now.timestamp() + at_least) // every + 1) * every, UTC
        )
        # Showing each poll's time would cost a write for every row in every round.
        deadline = self._show_wait(row, doing, retry_at=next_round if seconds else None)
        await self.loop.sleep_until(min(next_round, deadline))
        self._heed_abandonment(row)

    async def wait(self, row: ResourceRecord, seen: Seen) -> None:
        """For what is in no cloud, and so needs no polling."""
        await self.sleep_until(
            self._show_wait(row, seen.detail, until=seen.until), row.id, seen.awaits
        )
        self._heed_abandonment(row)

    def sleep_until(self, until: datetime, *row_ids: str) -> Awaitable[None]:
        """Ends early if one of these rows is told something, or the operation first fails."""
        return self.loop.sleep_until(until, self._topic, *filter(None, row_ids))

    def deadline_for(self, row: ResourceRecord) -> tuple[datetime, str]:
        """When to stop waiting for it, and what to say then."""
        limits = [(self.deadline, f"Timed out after {self.command.timeout_minutes} min.")]
        for owner in self.graph.lineage(row)[1:]:
            assert isinstance(owner.type, NestedType)
            minutes = owner.type.minutes_allowed(owner.properties)
            if minutes and owner.started_at and owner.is_busy and self.owns(owner):
                verdict = f"Timed out after the {minutes} min that {owner.name} allows."
                limits.append((later(owner.started_at, minutes * 60), verdict))
        limit, extended = (
            min(limits + self._limits_since_halting(row)),
            self._extensions.get(row.id),
        )
        return (extended, "Timed out again.") if extended and extended > limit[0] else limit

    def allow_restoring(self, old: ResourceRecord) -> None:
        """The rows of its name get more time, once."""
        for row in self.graph.named(old.stack_id, old.name):
            self._extensions.setdefault(row.id, self.now() + TIME_TO_RESTORE)

    def _limits_since_halting(self, row: ResourceRecord) -> list[tuple[datetime, str]]:
        if self.is_cancel and not self.owns(row):
            grace = GRACE_AFTER_CANCEL if row.is_in_cloud else timedelta()
            return [(self._halted_at + grace, "Cancelled.")]
        if self.halted and not row.is_in_cloud and self._is_applying(row):
            return [(self._halted_at + GRACE_AFTER_FAILURE, f"Stopped waiting, {self.halt_reason}")]
        return []

    def _is_applying(self, row: ResourceRecord) -> bool:
        return self.command.kind is not Kind.DELETE and row.action in (Action.CREATE, Action.UPDATE)

    def _show_wait(
        self,
        row: ResourceRecord,
        doing: str,
        retry_at: datetime | None = None,
        until: datetime | None = None,
    ) -> datetime:
        """Returns when the wait ends at the latest. Raises if it must not begin."""
        self._heed_abandonment(row)
        deadline, verdict = self.deadline_for(row)
        if self.now() >= deadline:
            if (deadline, verdict) in self._limits_since_halting(row):
                self._cut_short.add(row.id)
            raise Failure(f"{verdict} Last seen: {doing}")
        until = min(until or deadline, deadline)
        if not row.has_failed:  # it gives way to another row, and keeps its cause
            self.journal.set_reason(row, scrub(doing, row.properties), retry_at, until)
        return until

    def _heed_abandonment(self, row: ResourceRecord) -> None:
        if row.id in self.abandoned:
            raise Abandoned

    @property
    def _topic(self) -> str:
        return f"command {self.command.id}"


def make_target(
    row: ResourceRecord,
    name: str,
    graph: Graph,
    cloud: Cloud,
    runtime: Runtime,
    operation_started_at: datetime | None = None,
) -> Target:
    now = runtime.now()
    return Target(
        cloud=cloud,
        site=graph.site,
        random=runtime.random,
        name=name,
        id=row.physical_id,
        row_id=row.id,
        root_id=graph.root.id,
        properties=reveal(row.properties),
        changed=frozenset(row.unapplied),
        attributes=reveal(row.attributes),
        action=row.action,
        now=now,
        started_at=row.started_at or now,
        operation_started_at=operation_started_at or now,
        metadata=reveal(row.metadata),
        suspended=row.suspended,
        drifted=row.drifted,
    )
