"""How long an operation waits for each resource."""

from datetime import datetime, timedelta

from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.nesting import NestedType
from orchestrator.resources.waits import later

from .failures import Failure, Failures
from .workspace import Workspace

GRACE_AFTER_FAILURE = timedelta(minutes=4)
"""How long signals and delays may go on after a failure. Their sender may be what failed."""
GRACE_AFTER_CANCEL = timedelta(minutes=10)
"""How long work in flight may go on after a cancel. Other commands wait for it meanwhile."""
TIME_TO_RESTORE = timedelta(minutes=15)
"""The time allowed to restore a released object, even after the operation's timeout."""


class Deadlines:
    def __init__(self, workspace: Workspace, command: CommandRecord, failures: Failures) -> None:
        assert command.deadline is not None
        self._graph, self._command, self._failures = workspace.graph, command, failures
        self._now = workspace.runtime.now
        self.overall = command.deadline
        self._extensions: dict[str, datetime] = {}
        self.cut_short: set[str] = set()
        """The rows that were given less time because the operation had halted."""

    def of(self, row: ResourceRecord) -> tuple[datetime, str]:
        """Return when to stop waiting for the row, and the message to fail it with."""
        limits = [(self.overall, f"Timed out after {self._command.timeout_minutes} min.")]
        for owner in self._graph.lineage(row)[1:]:
            assert isinstance(owner.type, NestedType)
            minutes = owner.type.minutes_allowed(owner.properties)
            if minutes and owner.started_at and owner.is_busy and self._command.owns(owner):
                verdict = f"Timed out after the {minutes} min that {owner.name} allows."
                limits.append((later(owner.started_at, minutes * 60), verdict))
        limit, extended = (
            min(limits + self._limits_since_halting(row)),
            self._extensions.get(row.id),
        )
        return (extended, "Timed out again.") if extended and extended > limit[0] else limit

    def check(self, row: ResourceRecord, doing: str) -> datetime:
        """Return the row's deadline, or raise `Failure` if it has passed."""
        deadline, verdict = self.of(row)
        if self._now() >= deadline:
            if (deadline, verdict) in self._limits_since_halting(row):
                self.cut_short.add(row.id)
            raise Failure(f"{verdict} Last seen: {doing}")
        return deadline

    def allow_restoring(self, old: ResourceRecord) -> None:
        """Extend, only once, the deadline of all rows with this row's name."""
        for row in self._graph.named(old.stack_id, old.name):
            self._extensions.setdefault(row.id, self._now() + TIME_TO_RESTORE)

    def _limits_since_halting(self, row: ResourceRecord) -> list[tuple[datetime, str]]:
        command, failures = self._command, self._failures
        if command.is_cancel:
            rolls_back = command.rollback_target(self._graph.root) is not None
            grace = timedelta() if rolls_back else GRACE_AFTER_CANCEL
            return [(failures.halted_at + grace, "Cancelled.")]
        if failures.halt_reason and not row.is_in_cloud and command.is_applying(row):
            verdict = f"Stopped waiting, {failures.halt_reason}"
            return [(failures.halted_at + GRACE_AFTER_FAILURE, verdict)]
        return []
