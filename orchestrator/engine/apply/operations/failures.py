"""Tracks an operation's failures. After the first, the operation starts no new work."""

import logging
from datetime import datetime

from orchestrator.cloud.errors import CloudError
from orchestrator.datatypes.commands import Cancel
from orchestrator.datatypes.events import FailedInside
from orchestrator.datatypes.status import Kind
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.engine.state.secrets import quotable
from orchestrator.language.problems import TemplateError
from orchestrator.language.values import is_secret, scrub
from orchestrator.ops.outages import DATABASE_OUTAGE
from orchestrator.ops.tracing import frames_of, tracing

from .workspace import Workspace

logger = logging.getLogger(__name__)


class Failure(Exception):
    """A resource failed, for the reason given."""


class Failures:
    def __init__(self, workspace: Workspace, command: CommandRecord) -> None:
        self._graph, self._loop, self._command = workspace.graph, workspace.loop, command
        self._now = workspace.runtime.now
        self.halt_reason = ""
        """Why nothing new starts, such as "because web failed."."""
        self.halted_at = command.started_at
        self.topic = f"command {command.id}"
        """Sleepers on this topic are woken when the operation halts."""
        self._causes: dict[str, str | FailedInside] = {}
        if command.is_cancel:  # a cancel runs as an operation that has already failed
            root = self._graph.root
            self.halt_reason = f"because the {command.action.lower()} was cancelled."
            cause = f"Stack {command.action} cancelled"
            if isinstance(command.arguments, Cancel) and (group := command.arguments.rejects):
                cause += f", since the canary of {group} was rejected"
            if command.asks_for_rollback and command.rollback_target(root) is None:
                cause += ", too late to roll back"
            self._causes[root.id] = cause

    def cause(self, stack_id: str) -> str | FailedInside:
        """The first failure inside a stack, at any depth, with its path from that stack."""
        return self._causes.get(stack_id) or f"Not finished, {self.halt_reason}"

    def has_cause(self, stack_id: str) -> bool:
        return stack_id in self._causes

    def recall(self, scope: StackRecord) -> None:
        """After a change of worker, learn from the graph that this command has already failed."""
        rows = [*self._graph.below(scope), *filter(None, [self._graph.owner(scope)])]
        failed = [row for row in rows if row.has_failed and self._command.owns(row)]
        if self._command.kind in (Kind.SUSPEND, Kind.RESUME):  # a nested row's failure may be older
            failed = [row for row in failed if not (row.is_nested and row.is_secondary_failure)]
        for row in sorted(failed, key=lambda row: (row.finished_at, row.is_nested)):
            self.blame(row, row.reason, row.finished_at)

    def blame(self, row: ResourceRecord, cause: str, when: datetime | None = None) -> None:
        """Halt the operation, and record the row's failure as the cause in each enclosing stack."""
        if not self.halt_reason:
            self.halt_reason = f"because {self._graph.path(row)} failed."
            self.halted_at = when or self._now()
            self._loop.wake(self.topic)
        path: tuple[str, ...] = ()
        for each in self._graph.lineage(row):
            path = (each.name, *path)
            action = each.action if each is not row or row.has_failed else self._graph.root.action
            failure = FailedInside(path, action, row.implementation, cause)
            self._causes.setdefault(each.stack_id, failure)

    def explain(self, row: ResourceRecord, error: Exception) -> str:
        """Turn an exception into a reason with secrets masked.

        A database outage is raised again.
        """
        if isinstance(error, DATABASE_OUTAGE):
            raise error  # not the resource's fault: this turn ends, and a later one continues
        message = scrub(str(error), quotable(self._graph, row))
        if isinstance(error, Failure | CloudError | TemplateError):
            return message
        cause = type(error).__name__ + ("" if is_secret(row.properties) else f": {message}")
        with tracing(request_id=self._command.request_id):
            logger.error("%s raised %s\n%s", row.type_name, cause, frames_of(error))
        return cause
