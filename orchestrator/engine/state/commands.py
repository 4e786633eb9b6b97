"""The in-memory copy of a command."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Self

from orchestrator.datatypes.change_sets import StoredPlan
from orchestrator.datatypes.commands import Apply, Arguments, Cancel, Outcome, Replace, Scaling
from orchestrator.datatypes.status import Action, Kind, Progress, RepairScope

from .records import ResourceRecord, StackRecord

CHANGED_BY_THE_RUNNER = (
    *("payload", "progress", "deadline", "scaling"),
    *("rollback_to", "remarks", "outcome", "cause"),
)
COLUMNS = (
    *("id", "kind", "revision", "resource_id", "arguments", "timeout_minutes", "request_id"),
    *CHANGED_BY_THE_RUNNER,
)


def action_of(kind: Kind, arguments: Arguments | None) -> Action:
    """Return the action that a command for the whole stack shows in the stack's status."""
    if isinstance(arguments, Cancel):
        return arguments.interrupts
    if isinstance(arguments, Apply) and (arguments.adopts or arguments.snapshot):
        return Action.ADOPT if arguments.adopts else Action.RESTORE
    return Action(kind.name)


@dataclass(eq=False, slots=True)
class CommandRecord:
    id: int
    kind: Kind
    revision: int
    """The stack's latest revision when the command was accepted. For an update, its own."""
    resource_id: str
    arguments: Arguments | None
    timeout_minutes: int
    request_id: str = ""
    payload: Any = None
    """What a guest reported, a webhook's new key, or the resources to adopt."""
    progress: str = Progress.WAITING
    deadline: datetime | None = None
    scaling: Scaling | None = None
    rollback_to: int | None = None
    """Once it has begun to roll back: the revision to restore, or 0 for an empty stack."""
    remarks: list[str] = field(default_factory=list)
    """What it has left undone, for the stack's status reason."""
    outcome: str = ""
    cause: str = ""
    """Why it was declined, why it rolls back, or why its work on a snapshot failed."""
    plan: StoredPlan | None = None
    """For an update, the plan of its change set."""

    @classmethod
    def of(cls, columns: dict[str, Any]) -> Self:
        return cls(**columns | {"kind": Kind(columns["kind"])})

    @property
    def options(self) -> Apply:
        """The options in force. A rollback has its own."""
        if self.is_rolling_back:
            return Apply(keep_sizes=True)
        return self.arguments if isinstance(self.arguments, Apply) else Apply()

    @property
    def target_revision(self) -> int:
        return self.revision if self.rollback_to is None else self.rollback_to

    @property
    def is_rolling_back(self) -> bool:
        return self.rollback_to is not None

    @property
    def is_cancel(self) -> bool:
        """False once a cancel has gone on to roll back."""
        return self.kind is Kind.CANCEL and not self.is_rolling_back

    @property
    def is_adoption(self) -> bool:
        return self.options.adopts

    @property
    def asks_for_rollback(self) -> bool:
        return isinstance(self.arguments, Apply | Cancel) and self.arguments.rollback

    @property
    def repair_scope(self) -> RepairScope:
        if self.options.repair:
            return RepairScope.ALL
        is_scaling = self.kind in (Kind.HEAL, Kind.SIGNAL, Kind.RESIZE)
        return RepairScope.LOST if is_scaling else RepairScope.NOTHING

    @property
    def is_growth(self) -> bool:
        """Whether it only adds members to a group, beside other work on that group."""
        return self.scaling is not None and self.scaling.added is not None

    @property
    def dead_servers(self) -> Collection[str]:
        return self.arguments.dead_servers if isinstance(self.arguments, Replace) else ()

    @property
    def branch(self) -> str:
        """The row id of the group or nested stack that the command is limited to, or ""."""
        if self.scaling:
            return self.scaling.group
        return self.resource_id if self.kind is Kind.PRUNE else ""

    @property
    def action(self) -> Action:
        """The action in the root stack's status. For a cancel, that is the interrupted action."""
        if self.is_rolling_back:
            return Action.ROLLBACK
        return action_of(self.kind, self.arguments)

    @property
    def success(self) -> str:
        """The status reason for when it has succeeded."""
        reason = f"Stack {self.action} completed successfully"
        if self.is_rolling_back:
            reason = f"Rolled back after: {self.cause}"
        return " ".join([reason.rstrip(".") + ".", *self.remarks]) if self.remarks else reason

    @property
    def started_at(self) -> datetime:
        assert self.deadline is not None
        return self.deadline - timedelta(minutes=self.timeout_minutes)

    def owns(self, row: ResourceRecord) -> bool:
        """Whether it was the last command to act on the row."""
        return row.command == self.id

    def is_applying(self, row: ResourceRecord) -> bool:
        """Whether the row's action is a create or update that it does not mean to delete."""
        return self.kind is not Kind.DELETE and row.action in (Action.CREATE, Action.UPDATE)

    def rollback_target(self, root: StackRecord, *, insists: bool = False) -> int | None:
        """Return the revision to roll back to on failure, 0 for an empty stack, or None.

        A rollback is impossible once the command's own revision is the good one, since cleanup has
        begun. With `insists`, an update rolls back though it did not ask to.
        """
        is_possible = not self.is_rolling_back and root.good_revision != self.revision
        is_wanted = self.asks_for_rollback or (insists and root.good_revision > 0)
        return root.good_revision if is_wanted and is_possible else None

    def start(self, now: datetime) -> None:
        self.progress = Progress.RUNNING
        self.deadline = now + timedelta(minutes=self.timeout_minutes)

    def start_rollback(self, revision: int, cause: str, now: datetime) -> None:
        self.rollback_to, self.cause, self.remarks = revision, cause, []
        self.start(now)

    def end(self, outcome: Outcome) -> None:
        self.progress, self.outcome, self.payload = Progress.DONE, outcome, None
