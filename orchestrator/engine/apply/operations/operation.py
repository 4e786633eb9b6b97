"""The state of one running command, and the methods that set its resources' statuses."""

from typing import Any

from orchestrator.datatypes import events
from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Action, RepairScope, State
from orchestrator.engine.eval.frame import Desired
from orchestrator.engine.plan.comparison import erases_data
from orchestrator.engine.plan.decisions import Decision, without_destruction
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.observations import after_read, after_repair
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import select, taint
from orchestrator.resources.base import Seen
from orchestrator.resources.waits import later

from .caller import Caller
from .deadlines import Deadlines
from .failures import Failures
from .guard import Forbidden, Guard
from .workspace import Workspace

MOST_REMARKS = 3
_LEFT_FOR_LATER = "A group that it uses grew meanwhile. The next update applies that to it."


class Operation:
    def __init__(
        self, workspace: Workspace, command: CommandRecord, *, is_resumed: bool = False
    ) -> None:
        self.workspace, self.command, self.is_resumed = workspace, command, is_resumed
        self.graph, self.loop = workspace.graph, workspace.loop
        self.journal = workspace.journal.for_command(command.id)
        self.now = workspace.runtime.now
        self.making = Action.ADOPT if command.is_adoption else Action.CREATE
        self.failures = Failures(workspace, command)
        self.deadlines = Deadlines(workspace, command, self.failures)
        self.guard = Guard(self.graph, command, workspace.runtime)
        self.caller = Caller(workspace, command, self.failures, self.deadlines)

    @property
    def halted(self) -> bool:
        """Whether something has failed or been cancelled, so that no new work may start."""
        return bool(self.failures.halt_reason)

    def holds_back(self, stack_id: str) -> bool:
        """Whether no new work may start in this stack.

        In scaling, a member that has begun goes on after another has failed, so that a server that
        was built also joins its pool.
        """
        if not (self.halted and self.command.scaling):
            return self.halted
        members = self.graph.resources[self.command.branch].physical_id
        owner = self.graph.owner(self.graph.stacks[stack_id])
        around = self.graph.lineage(owner) if owner else ()
        member = next((it for it in around if it.stack_id == members), None)
        return member is None or self.failures.has_cause(member.physical_id)

    def export_entry(self, row: ResourceRecord) -> dict[str, Any] | None:
        """In an adoption, return this resource's entry in the export."""
        path = [key for it in reversed(self.graph.lineage(row)) for key in ("resources", it.name)]
        found: dict[str, Any] | None = select(self.command.payload, path)
        return found

    def owns(self, row: ResourceRecord) -> bool:
        """Whether this command was the last to act on the row, and not a superseded one."""
        return self.command.owns(row)

    def leaves_alone(self, row: ResourceRecord) -> bool:
        """Whether the row's work belongs to another command that runs beside this one."""
        return not self.owns(row) and (
            self.command.is_growth or bool(self.workspace.growth.stack_of(row.command))
        )

    def is_at_work(self, row: ResourceRecord) -> bool:
        """Whether this command is creating or updating the row."""
        return self.owns(row) and row.is_busy and self.command.is_applying(row)

    def begin(
        self,
        row: ResourceRecord,
        action: str,
        reason: str = "",
        allowed: events.Allowed | None = None,
    ) -> None:
        if not (self.owns(row) and row.is_busy and row.action == action):
            row.command = self.command.id
            self.journal.set_status(row, action, State.IN_PROGRESS, reason, allowed=allowed)

    def complete(self, row: ResourceRecord, remark: str = "") -> None:
        lacking = ", ".join(row.unapplied) if row.action != Action.DELETE else ""
        if lacking:
            remark = f"The next update has yet to apply: {lacking}. {remark}".rstrip()
        if (
            row.drift
            and row.action == Action.UPDATE
            and self.command.repair_scope is RepairScope.ALL
        ):
            self.journal.set_observed(row, after_repair(row, self.now()), quiet=True)
        self.journal.set_status(row, row.action, State.COMPLETE, remark)
        if row.action == Action.DELETE:
            self.journal.forget(row)
        elif row.action in (Action.CREATE, Action.UPDATE):
            self.start_cooldown(row)

    def remark(self, row: ResourceRecord, text: str) -> None:
        """Report something that was left undone, in an event and in the stack's status reason."""
        if (remark := f"{self.graph.path(row)}: {text}") not in self.command.remarks:
            self.journal.remark(row, events.LeftUndone(text))
            self.command.remarks = [*self.command.remarks, remark][:MOST_REMARKS]
            self.journal.save(self.command)

    def allowed_part(self, decision: Decision, desired: Desired) -> Decision | None:
        """Return what the guard allows of a decision, or fail the operation and return None.

        No plan foresees a group's growth. If that would destroy a reader of the group's members,
        the reader keeps its old values, as it does after any other scale-out.
        """
        row = decision.row
        assert row is not None

        def erases(it: Decision) -> bool:
            return bool(it.kept) and erases_data(row, desired.properties, it.changed)

        if self.guard.would_allow(row, decision.verb, erases=erases(decision)):
            return decision
        if self.guard.uses_a_grown_group(row):
            decision = without_destruction(decision, desired, _LEFT_FOR_LATER)
        try:
            self.guard.allow(row, decision.verb, erases=erases(decision))
        except Forbidden as refusal:
            self.refuse(row, Action.UPDATE, str(refusal))
            return None
        return decision

    def begin_guarded(self, row: ResourceRecord, action: Action) -> bool:
        """Begin an action that may harm the object, or fail the operation if nothing allows it."""
        if self.owns(row) and row.is_busy and row.action == action:
            return True  # it was allowed under another worker
        try:
            if action is Action.DELETE:
                allowed = self.guard.allow(row, Verb.DELETE)
            else:
                erases = action is Action.UPDATE and erases_data(row, row.properties, row.unapplied)
                allowed = self.guard.allow(row, Verb.CHANGE, erases=erases)
        except Forbidden as refusal:
            self.refuse(row, action, str(refusal))
            return False
        self.begin(row, action, allowed=allowed)
        return True

    def start_cooldown(self, group: ResourceRecord) -> None:
        if not group.sizing:
            return
        seconds, scaling = group.sizing.cooldown, self.command.scaling
        if scaling and scaling.group == group.id and scaling.cooldown is not None:
            seconds = scaling.cooldown
        if seconds > 0:
            until = later(self.now(), seconds)
            group.cooldown_until = max(until, group.cooldown_until or until)
            self.journal.save(group)

    def observe(self, row: ResourceRecord, seen: Seen | None) -> None:
        """Record the result of reading the row's object."""
        if row.is_in_cloud:
            observed = after_read(self.graph, row, seen, self.now())
            self.journal.set_observed(row, observed, quiet=row.stage == Stage.DELETING)

    def note(self, row: ResourceRecord, seen: Seen | None) -> None:
        """Merge observed attributes into the row, marking any that repeat a secret."""
        if seen and seen.attributes is not None:
            secrets = [row.properties, row.secret_id]
            row.attributes = row.attributes | taint(dict(seen.attributes), secrets)
            self.journal.save(row)

    def fail(self, row: ResourceRecord, cause: str) -> None:
        is_secondary_failure = row.id in self.deadlines.cut_short
        self.journal.set_status(
            row, row.action, State.FAILED, cause, is_secondary_failure=is_secondary_failure
        )
        if self.owns(row):
            self.failures.blame(row, row.reason)

    def refuse(self, row: ResourceRecord, action: str, cause: str) -> None:
        """Fail the operation because of a resource, without changing that resource's status."""
        self.journal.event(row, action, State.FAILED, cause)
        self.failures.blame(row, cause)

    def conclude(self, owner: ResourceRecord, succeeded: bool) -> bool:
        """Give a nested resource the final status of its stack, and return `succeeded`."""
        if succeeded:
            self.complete(owner)
        else:
            self.end_waits_for_clean_up(owner)
            cause = self.failures.cause(owner.physical_id)
            self.journal.set_status(
                owner, owner.action, State.FAILED, cause, is_secondary_failure=True
            )
        return succeeded

    def end_waits_for_clean_up(self, failed: ResourceRecord) -> None:
        """Complete the nested stacks inside a failed one that are only waiting for the cleanup.

        No cleanup will come, and they must not stay in progress after their parent has ended.
        """
        for row in self.graph.below(self.graph.stacks[failed.physical_id]):
            if row.is_nested and self.is_at_work(row):
                self.complete(row)
