"""Changes a graph, and collects the changes into a batch for the next commit.

Statuses, health counts and events are updated together here, so no commit can hold one without the
others.
"""

from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from msgspec.structs import replace

from orchestrator.cloud.errors import brief, printable
from orchestrator.datatypes import events
from orchestrator.datatypes.conditions import ConditionChanges
from orchestrator.datatypes.observed import Observed
from orchestrator.datatypes.rows import Wait
from orchestrator.datatypes.stages import TRANSITIONS, Stage, Trigger, trigger_of
from orchestrator.datatypes.status import Action, Protection, Role, State, condition
from orchestrator.engine.runtime import Runtime
from orchestrator.resources.base import Properties, ResourceType

from .commands import CommandRecord
from .graph import Graph
from .records import BackupRecord, EventRecord, ResourceRecord, StackRecord

LONGEST_REASON = 1000

Reason = str | events.FailedInside


@dataclass
class Batch:
    """What one commit writes."""

    stacks: dict[str, StackRecord] = field(default_factory=dict)
    resources: dict[str, ResourceRecord] = field(default_factory=dict)
    commands: dict[int, CommandRecord] = field(default_factory=dict)
    backups: dict[str, BackupRecord] = field(default_factory=dict)
    events: list[EventRecord] = field(default_factory=list)
    unconfirmed_creates: set[str] = field(default_factory=set)
    """Resources whose create request may have made an object that is not on record."""
    condition_changes: list[ConditionChanges] = field(default_factory=list)
    has_new_outputs: bool = False
    """Whether to write the root's outputs, which may list thousands of members."""

    def __bool__(self) -> bool:
        records = (self.stacks, self.resources, self.commands, self.backups)
        return any((*records, self.events, self.unconfirmed_creates))


@dataclass
class Pending:
    """What the next commit has to do. A graph's journals share it."""

    committed_outputs: dict[str, Any]
    batch: Batch = field(default_factory=Batch)
    conditions_are_stale: bool = True
    former_properties: dict[str, Properties] = field(default_factory=dict)
    """By row id, the properties that a row had at its last event, if they have changed since."""


class Journal:
    def __init__(self, graph: Graph, runtime: Runtime) -> None:
        self._graph, self._runtime = graph, runtime
        self._command_id = 0
        self.pending = Pending(graph.root.outputs)

    def for_command(self, command_id: int) -> Self:
        """Return a journal that writes to the same batch, and whose events name this command."""
        journal = copy(self)
        journal._command_id = command_id
        return journal

    def take(self) -> Batch:
        """Return the changes since the last call, for a commit."""
        pending, root = self.pending, self._graph.root
        batch, pending.batch = pending.batch, Batch()
        if root.id in batch.stacks and root.outputs is not pending.committed_outputs:
            batch.has_new_outputs, pending.committed_outputs = True, root.outputs
        return batch

    def save(self, record: ResourceRecord | StackRecord | CommandRecord | BackupRecord) -> None:
        if isinstance(record, ResourceRecord):
            self.pending.batch.resources[record.id] = record
        elif isinstance(record, StackRecord):
            self.pending.batch.stacks[record.id] = record
        elif isinstance(record, BackupRecord):
            self.pending.batch.backups[record.id] = record
        else:
            self.pending.batch.commands[record.id] = record
            self.pending.conditions_are_stale = True

    def note_unconfirmed_create(self, row: ResourceRecord) -> None:
        self.pending.batch.unconfirmed_creates.add(row.id)

    def add_resource(
        self, stack: StackRecord, name: str, type_name: str, kind: ResourceType
    ) -> ResourceRecord:
        """Add a row that has not started, as the successor of any others with its name."""
        others = self._graph.named(stack.id, name)
        position = others[0].position if others else self._graph.last_position + 1
        role = Role.INCOMING if others and others[0].role == Role.CURRENT else Role.CURRENT
        row = ResourceRecord(
            self._runtime.new_id(), stack.id, name, type_name, kind.name, position, role
        )
        if others:
            row.needs, row.batch = others[0].needs, others[0].batch
            row.member_state, row.ignored = others[0].member_state, others[0].ignored
        self._graph.add(row)
        self._count(row, +1)
        self.save(row)
        return row

    def add_stack(self, owner: ResourceRecord, name: str | None = None) -> StackRecord:
        name = name or self._graph.physical_name(owner)
        stack = StackRecord(
            self._runtime.new_id(), name, self._runtime.now(), owner.stack_id, owner.id
        )
        self._graph.stacks[stack.id] = stack
        owner.physical_id = stack.id
        self.advance(owner, Trigger.ADD_STACK)
        self.save(stack)
        return stack

    def forget(self, row: ResourceRecord) -> None:
        """Remove a row from the graph.

        It stays in the database as deleted, for pages and history.
        """
        self._count(row, -1)
        for record in self._with_its_stack(row):
            record.deleted_at = self._runtime.now()
            self.save(record)
        self._graph.remove(row)

    def rename(self, stack: StackRecord, former: str, name: str) -> None:
        """Rename the rows of `former` to `name`, and drop the unstarted rows that had that name."""
        unstarted, rows = (self._graph.named(stack.id, it) for it in (name, former))
        for row in unstarted:
            self.forget(row)
        for row in rows:
            self._graph.rename(row, name)
            row.needs = unstarted[0].needs
            self.save(row)
        self.promote(kept := next(it for it in rows if it.exists))
        self.remark(kept, events.Renamed(former))

    def set_role(self, row: ResourceRecord, role: Role) -> None:
        if row.role != role:
            row.role = role
            self.save(row)

    def promote(self, row: ResourceRecord) -> None:
        """Make the row the current one of its name, and retire the others."""
        for rival in self._graph.named(row.stack_id, row.name):
            self.set_role(rival, Role.CURRENT if rival is row else Role.RETIRED)

    def advance(self, row: ResourceRecord, trigger: Trigger) -> None:
        """Move the row to its next stage. A transition that the table lacks is a bug."""
        row.stage = TRANSITIONS[Stage(row.stage)][trigger]
        self.save(row)

    def set_status(
        self,
        row: ResourceRecord,
        action: str,
        state: State,
        reason: Reason = "",
        *,
        is_secondary_failure: bool = False,
        allowed: events.Allowed | None = None,
    ) -> None:
        row.wait, row.is_secondary_failure = None, is_secondary_failure
        self._count(row, -1)
        for record in self._with_its_stack(row):
            self._stamp(record, action, state, reason)
        if trigger := trigger_of(action, state):
            self.advance(row, trigger)
        self._count(row, +1)
        row.created_at = row.created_at or row.started_at
        self._add_event(row, action, state, row.reason, allowed or _failure_in(reason))

    def set_properties(self, row: ResourceRecord, properties: Properties) -> None:
        """Change the row's properties. Its next event keeps those that its earlier events had."""
        if properties != row.properties and not row.is_unstarted:
            self.pending.former_properties.setdefault(row.id, row.properties)
        row.properties = properties

    def set_mark(self, row: ResourceRecord, is_unhealthy: bool) -> None:
        if row.tainted != is_unhealthy:
            self._count(row, -1)
            row.tainted, self.pending.conditions_are_stale = is_unhealthy, True
            self._count(row, +1)
            self.save(row)

    def set_observed(self, row: ResourceRecord, observed: Observed, *, quiet: bool = False) -> None:
        """Record what the cloud said, with an event if the row's drift changes."""
        if observed == row.observed:
            return
        had_drift = row.drift
        self._count(row, -1)
        row.observed = observed
        self._count(row, +1)
        self.save(row)
        if had_drift or row.drift:
            self.pending.conditions_are_stale = True
            if not quiet and _values(had_drift) != _values(row.drift):
                found = events.DriftFound(observed.summary, observed.changed)
                self.remark(row, found if row.drift else events.DriftEnded())

    def set_group_state(self, group: ResourceRecord, **changes: Any) -> None:
        if (state := replace(group.as_group, **changes)) != group.as_group:
            group.group_state, self.pending.conditions_are_stale = state, True
            self.save(group)

    def set_member_state(self, member: ResourceRecord, **changes: Any) -> None:
        """Change the state of all rows with this member's name."""
        for row in self._graph.named(member.stack_id, member.name):
            if (state := replace(row.as_member, **changes)) != row.as_member:
                row.member_state = state
                self.save(row)

    def set_protection(self, row: ResourceRecord, kind: Protection, enabled: bool) -> None:
        if bool(row.protection & kind) != enabled:
            row.protection = int(row.protection ^ kind)
            self.save(row)

    def set_paused(self, row: ResourceRecord, hook: str) -> None:
        """Record the hook at which the row waits, or "" once it no longer does."""
        if row.paused_at != hook:
            row.paused_at, self.pending.conditions_are_stale = hook, True
            self.save(row)

    def set_reason(
        self,
        row: ResourceRecord,
        reason: str,
        retry_at: datetime | None = None,
        until: datetime | None = None,
    ) -> None:
        """Show what the resource is waiting for, without adding an event."""
        if row.reason != (reason := _fit(reason)):
            row.wait = None
            for record in self._with_its_stack(row):
                record.reason = reason
                self.save(record)
        if reason:
            self.set_wait(row, retry_at, until)

    def set_wait(
        self, row: ResourceRecord, retry_at: datetime | None, until: datetime | None
    ) -> None:
        wait = Wait(row.wait.since if row.wait else self._runtime.now(), retry_at, until)
        if row.wait != wait:
            row.wait = wait
            self.save(row)

    def event(
        self,
        of: ResourceRecord | StackRecord,
        action: str,
        state: str,
        what: str | events.AnyDetail,
    ) -> None:
        """Add an event without changing a status. `what` is its details, or a failure's cause."""
        self._add_event(of, action, state, str(what), None if isinstance(what, str) else what)

    def remark(self, row: ResourceRecord, detail: events.AnyDetail) -> None:
        """Add an event that repeats the row's status."""
        self.event(row, row.action, row.state, detail)

    def set_root_status(self, command: CommandRecord, state: State, reason: Reason) -> None:
        root, action = self._graph.root, command.action
        self._stamp(root, action, state, reason)
        root.command, self.pending.conditions_are_stale = command.id, True
        if action is Action.DELETE and state is State.COMPLETE:
            root.deleted_at = root.finished_at
        self.event(root, action, state, reason)

    def _add_event(
        self,
        of: ResourceRecord | StackRecord,
        action: str,
        state: str,
        reason: str,
        detail: events.AnyDetail | None,
    ) -> None:
        if isinstance(of, StackRecord):
            about, sizing = (of.id, "", of.name, "", of.id), None
        else:
            about = (of.stack_id, of.id, of.name, self._graph.path(of), of.shown_id)
            sizing = of.sizing
        now, former = self._runtime.now(), self.pending.former_properties.pop(of.id, None)
        event = EventRecord(
            now, *about, action, state, _fit(reason), detail, sizing, self._command_id, former
        )
        self.pending.batch.events.append(event)

    def _with_its_stack(self, row: ResourceRecord) -> list[ResourceRecord | StackRecord]:
        return [row, nested] if (nested := self._graph.nested(row)) else [row]

    def _stamp(
        self, record: ResourceRecord | StackRecord, action: str, state: State, reason: Reason
    ) -> None:
        now = self._runtime.now()
        if state is State.IN_PROGRESS:
            record.started_at, record.finished_at = now, None
        else:
            record.finished_at = now
        record.action, record.state, record.reason = action, state, _fit(str(reason))
        if isinstance(record, StackRecord):
            record.failure = _failure_in(reason)
        self.save(record)

    def _count(self, row: ResourceRecord, step: int) -> None:
        if row.is_nested and not row.tainted:  # the resources inside it are counted instead
            return
        heading = "failed" if row.is_nested else condition(row.action, row.state, row.drift)
        for each in self._graph.lineage(row):
            stack = self._graph.stacks[each.stack_id]
            stack.health[heading] = stack.health.get(heading, 0) + step
            if not stack.health[heading]:
                del stack.health[heading]
            self.save(stack)


def _values(drift: Observed | None) -> set[tuple[str, ...]]:
    return {(it.what, it.expected, it.actual) for it in drift.differences} if drift else set()


def _failure_in(reason: Reason) -> events.FailedInside | None:
    return None if isinstance(reason, str) else reason


def _fit(reason: str) -> str:
    """Make a cloud's or exception's message into one printable line of bounded length."""
    return printable(brief(reason, LONGEST_REASON))
