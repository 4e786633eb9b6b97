"""One command being carried out: its deadline, its cloud, and what has failed so far."""

import logging
import math
import traceback
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeVar

from orchestrator.cloud.client import Cloud
from orchestrator.cloud.errors import CloudError, TemporaryError
from orchestrator.language.problems import TemplateError
from orchestrator.language.values import reveal, scrub
from orchestrator.resources.base import TOKEN_PREFIX, Target
from orchestrator.status import Action, State

from .graph import PATH_SEPARATOR
from .records import CommandRecord, ResourceRecord, StackRecord
from .runtime import Runtime
from .workspace import Workspace

T = TypeVar("T")
logger = logging.getLogger(__name__)

POLL_SECONDS = ((10, 0.5), (60, 2.0), (math.inf, 4.0))
"""Until it has waited so long, how often to look. Each divides the next, so rounds coincide."""
LONGEST_BACKOFF = 32.0
LONGEST_COOLDOWN = timedelta(days=36500).total_seconds()


class Failure(Exception):
    """A resource failed, for the reason given."""


class Abandoned(Exception):
    """The resource is about to be deleted, so there is no point in going on."""


class Operation:
    def __init__(self, workspace: Workspace, command: CommandRecord) -> None:
        self.workspace, self.command = workspace, command
        self.graph, self.journal, self.loop = workspace.graph, workspace.journal, workspace.loop
        self.now = workspace.runtime.now
        self.cloud = Cloud(workspace.connect)
        self.abandoned: set[str] = set()
        self._culprit: ResourceRecord | None = None
        self._causes: dict[str, str] = {}

    # Statuses

    def owns(self, row: ResourceRecord) -> bool:
        """False for work that a superseded command began."""
        return row.command == self.command.id

    def begin(self, row: ResourceRecord, action: str, reason: str = "") -> None:
        if not (self.owns(row) and row.is_busy and row.action == action):
            row.command = self.command.id
            self.journal.set_status(row, action, State.IN_PROGRESS, reason)

    def complete(self, row: ResourceRecord) -> None:
        lacking = ", ".join(row.unapplied) if row.action != Action.DELETE else ""
        reason = lacking and f"An update that failed has not applied: {lacking}"
        self.journal.set_status(row, row.action, State.COMPLETE, reason)
        if row.action == Action.DELETE:
            self.journal.forget(row)
        elif row.sizing and row.action in (Action.CREATE, Action.UPDATE):
            self._start_cooldown(row, row.sizing["cooldown"])

    def _start_cooldown(self, group: ResourceRecord, seconds: float) -> None:
        scaling = self.command.arguments
        if scaling.get("group") == group.id and scaling["cooldown"] is not None:
            seconds = scaling["cooldown"]
        if seconds > 0:
            until = self.now() + timedelta(seconds=min(seconds, LONGEST_COOLDOWN))
            group.cooldown_until = max(until, group.cooldown_until or until)

    def fail(self, row: ResourceRecord, cause: str) -> None:
        self.journal.set_status(row, row.action, State.FAILED, cause)
        if self.owns(row):
            self._blame(row)

    def conclude(self, owner: ResourceRecord, succeeded: bool) -> bool:
        """End a nested resource as its stack ended."""
        if succeeded:
            self.complete(owner)
        else:
            cause = self._causes.get(owner.physical_id) or f"Not finished, {self.excuse}"
            self.journal.set_status(owner, owner.action, State.FAILED, cause)
        return succeeded

    # Failures

    @property
    def halted(self) -> bool:
        return self._culprit is not None

    @property
    def excuse(self) -> str:
        assert self._culprit is not None
        return f"because {self.graph.path(self._culprit)} failed."

    def cause(self, stack: StackRecord) -> str:
        """The first failure at any depth, with its path from this stack."""
        return self._causes[stack.id]

    def recall_failures(self, scope: StackRecord) -> None:
        """After a change of worker, learn from the graph that this command has already failed."""
        rows = [*self.graph.below(scope), *filter(None, [self.graph.owner(scope)])]
        failed = [row for row in rows if row.has_failed and self.owns(row)]
        for row in sorted(failed, key=lambda row: (row.finished_at, row.is_nested)):
            self._blame(row)

    def _blame(self, row: ResourceRecord) -> None:
        self._culprit = self._culprit or row
        names: list[str] = []
        for each in self.graph.lineage(row):
            names.insert(0, each.name)
            self._causes.setdefault(each.stack_id, f"{PATH_SEPARATOR.join(names)}: {row.reason}")

    def explain(self, row: ResourceRecord, error: Exception) -> str:
        """An exception as a reason that is safe to show."""
        if isinstance(error, Failure | CloudError | TemplateError):
            return scrub(str(error), row.properties)
        cause = scrub(f"{type(error).__name__}: {error}", row.properties)
        frames = "".join(traceback.format_tb(error.__traceback__))  # the message may be secret
        logger.error("%s raised %s\n%s", row.type_name, cause, frames)
        return cause

    # Calling and waiting

    def target(self, row: ResourceRecord) -> Target:
        name = self.graph.physical_name(row)
        return make_target(row, name, self.graph.root.id, self.cloud, self.workspace.runtime)

    async def call(
        self,
        row: ResourceRecord,
        method: Callable[[Target], T],
        intent: Callable[[], None] = lambda: None,
    ) -> T:
        """Run a method of the row's type. What `intent` records is committed first."""

        def at_launch() -> None:
            if row.id in self.abandoned:
                raise Abandoned
            intent()

        if row.is_in_cloud:
            return await self.loop.call(partial(method, self.target(row)), at_launch)
        return method(self.target(row))

    async def patiently(
        self,
        row: ResourceRecord,
        attempt: Callable[[], Awaitable[T]],
        through: type[CloudError] = TemporaryError,
    ) -> T:
        """Repeat through the cloud's errors, until the deadline."""
        backoff = 1.0
        while True:
            try:
                return await attempt()
            except through as error:
                await self.pause(row, f"Trying again after: {error}", backoff)
                backoff = min(backoff * 2, LONGEST_BACKOFF)

    async def pause(self, row: ResourceRecord, doing: str, seconds: float = 0) -> None:
        """Wait for the next round, showing why. Rounds coincide, so one listing serves all."""
        now, deadline = self.now(), self.command.deadline
        assert deadline is not None
        if now >= deadline:
            raise Failure(f"Timed out after {self.command.timeout_minutes} min. Last seen: {doing}")
        self.journal.set_reason(row, scrub(doing, row.properties))
        waited = (now - (row.started_at or now)).total_seconds()
        seconds = seconds or next(every for until, every in POLL_SECONDS if waited < until)
        next_round = datetime.fromtimestamp((now.timestamp() // seconds + 1) * seconds, UTC)
        if row.id not in self.abandoned:
            await self.loop.sleep_until(min(next_round, deadline))
        if row.id in self.abandoned:
            raise Abandoned


def make_target(
    row: ResourceRecord, name: str, root_id: str, cloud: Cloud, runtime: Runtime
) -> Target:
    return Target(
        cloud=cloud,
        random=runtime.random,
        name=name,
        id=row.physical_id,
        token=TOKEN_PREFIX + row.id,
        stack_token=TOKEN_PREFIX + root_id,
        properties=reveal(row.properties),
        changed=frozenset(row.unapplied),
        attributes=reveal(row.attributes),
    )
