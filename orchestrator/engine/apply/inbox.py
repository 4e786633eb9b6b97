"""Orders a root stack's commands: decides which run, wait, or are superseded or declined."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from orchestrator.datatypes import events
from orchestrator.datatypes.change_sets import StoredPlan
from orchestrator.datatypes.commands import Autoscale, OnSnapshot, Outcome, Replace, Resize
from orchestrator.datatypes.status import Action, Deletion, Kind, Progress, Protection, State
from orchestrator.engine.groups.controller import Declined
from orchestrator.engine.groups.members import note_stable_definition
from orchestrator.engine.groups.sizing import find_group
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.observations import still_news
from orchestrator.engine.state.records import ResourceRecord

from .growing import grow
from .handlers import carry_out
from .notices import deliver
from .operations.operation import Operation
from .operations.outputs import refresh_from
from .operations.workspace import Workspace
from .scale_requests import choose_scaling, record_scaling
from .snapshots import begin_snapshot, holds_backed_up_objects


class Inbox:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._graph, self._journal = workspace.graph, workspace.journal
        self._open: list[CommandRecord] = []
        self.last_id = 0

    def receive(self, commands: Iterable[CommandRecord]) -> None:
        for command in commands:
            self._open.append(command)
            self.last_id = command.id
            if command.plan:
                self._protect(command.plan)
            if command.progress == Progress.RUNNING:  # another worker began it
                self._spawn(command, is_resumed=True)
            elif command.plan:  # so that the update sheds the members that its plan named
                for row, seen in still_news(self._graph, command.plan.news):
                    self._journal.set_observed(row, seen)

    def _protect(self, plan: StoredPlan) -> None:
        """Apply new policies and restrictions now: the update may fail before their rows."""
        rows = self._graph.resources
        for policy, ids in ((Deletion.RETAIN, plan.retained), (Deletion.SNAPSHOT, plan.backed_up)):
            for row in filter(None, map(rows.get, ids)):
                row.deletion_policy = policy
                self._journal.save(row)
        for row_id, is_restricted in plan.restrictions.items():
            if is_restricted and row_id in rows:
                self._journal.set_protection(rows[row_id], Protection.BY_ENVIRONMENT, True)

    @property
    def wants_to_supersede(self) -> bool:
        return self._superseding() is not None

    @property
    def has_ended_any(self) -> bool:
        """Whether a command has ended since the last dispatch, so that a waiting one may start."""
        return any(command.progress == Progress.DONE for command in self._open)

    def dispatch(self) -> None:
        """Start the commands that can run. If `wants_to_supersede`, no call may be in flight."""
        for command in self._open:
            if command.kind.is_notice and command.progress != Progress.DONE:
                self._notify(command)
        if newest := self._superseding():
            self._workspace.drop_routines()
            for row in self._graph.resources.values():
                self._journal.set_paused(row, "")
            for command in self._open[: self._open.index(newest)]:
                if command.kind is Kind.DELETE_SNAPSHOT and newest.kind is not Kind.DELETE:
                    if command.progress == Progress.RUNNING:
                        self._spawn(command, is_resumed=True)
                elif command.progress != Progress.DONE:
                    self._supersede(command, newest)
        earlier: list[CommandRecord] = []
        for command in self._open:
            if command.progress == Progress.WAITING:
                self._consider(command, earlier)
            if command.progress != Progress.DONE:
                earlier.append(command)
        self._open = earlier
        stale = self._workspace.stale_outputs
        while stale and not earlier:
            if not (stack := stale.popitem()[1]).deleted_at:
                stack.outputs_are_stale = False
                self._journal.save(stack)
                refresh_from(self._workspace, stack)

    def _notify(self, command: CommandRecord) -> None:
        row = self._graph.resources.get(command.resource_id)
        changes_attributes = command.kind in (Kind.REPORT, Kind.ROTATE)
        if row and (row.physical_id or not changes_attributes):
            deliver(self._workspace, command, row)
            if changes_attributes:
                self._workspace.refresh_later(self._graph.stacks[row.stack_id])
        elif command.kind is Kind.REPORT:
            self._report(command, events.ReportIgnored("the resource does not exist"))
        self._end(command, Outcome.DELIVERED)

    def _superseding(self) -> CommandRecord | None:
        waiting = (it for it in reversed(self._open) if it.progress == Progress.WAITING)
        return next((command for command in waiting if command.kind.supersedes), None)

    def _supersede(self, command: CommandRecord, by: CommandRecord) -> None:
        is_removal = isinstance(command.arguments, Resize) and command.arguments.removes
        if isinstance(command.arguments, OnSnapshot):
            is_cancel = by.kind is Kind.CANCEL
            command.cause = "Cancelled." if is_cancel else f"Stopped, since {_busy_with(by)}."
        elif command.progress == Progress.WAITING and is_removal:
            with suppress(Declined):  # the next command that reaches the group carries it out
                group = self._branch(command)
                scaling = choose_scaling(self._workspace, command, group, is_busy=False)
                record_scaling(self._workspace, command, group, scaling)
        elif command.progress == Progress.WAITING and not command.kind.is_for_whole_stack:
            self._decline(command, _busy_with(by))
            return
        self._end(command, Outcome.SUPERSEDED)
        # A client that waits for this action would otherwise wait for ever.
        if command.kind.is_for_whole_stack and command.action != by.action:
            reason = f"Stack {command.action} stopped: {_busy_with(by)}"
            journal = self._journal.for_command(command.id)
            journal.event(self._graph.root, command.action, State.FAILED, reason)

    def _consider(self, command: CommandRecord, earlier: list[CommandRecord]) -> None:
        if command.kind is Kind.DELETE_SNAPSHOT:
            self._start(command)
            return
        earlier = [it for it in earlier if it.kind is not Kind.DELETE_SNAPSHOT]
        if command.kind.is_for_whole_stack:
            if not earlier:
                self._graph.root.state = State.IN_PROGRESS  # as admission has stored it
                if command.kind is Kind.DELETE:  # so that no condition's end reads as a recovery
                    self._graph.root.action = Action.DELETE
                operation = self._start(command)
                if command.kind is Kind.SNAPSHOT:
                    begin_snapshot(operation)
            return
        is_saving = any(it.kind is Kind.SNAPSHOT for it in earlier)
        earlier = [it for it in earlier if it.kind is not Kind.SNAPSHOT]
        try:
            arguments = command.arguments
            if isinstance(arguments, Autoscale | Replace) and self._now() > arguments.valid_until:
                raise Declined("it had to wait, and its reading is out of date")
            whole = [it for it in earlier if it.kind.is_for_whole_stack]
            if not (whole or self._others_on(branch := self._branch(command))):
                if not (is_saving and holds_backed_up_objects(self._graph, branch)):
                    self._start_alone(command, branch)
                else:  # it may grow. Anything else waits for the snapshot, a signal too.
                    self._join(command, earlier)
            elif not self._join(command, earlier) and command.kind is Kind.SIGNAL:
                # Any other request waits.
                raise Declined(_busy_with(whole[0]) if whole else "the group is already scaling")
        except Declined as reason:
            self._decline(command, str(reason))

    def _start_alone(self, command: CommandRecord, branch: ResourceRecord) -> None:
        if command.kind is Kind.PRUNE:
            self._start(command)
            return
        scaling = choose_scaling(self._workspace, command, branch, is_busy=False)
        doing = record_scaling(self._workspace, command, branch, scaling)
        self._start(command).begin(branch, Action.UPDATE, doing)

    def _join(self, command: CommandRecord, earlier: list[CommandRecord]) -> bool:
        """Start a scale-out beside the work that is running, if it is one and that is safe."""
        whole = [it for it in earlier if it.kind.is_for_whole_stack]
        if not (_may_grow(command) and all(map(_allows_growth, whole))):
            return False
        try:
            group = self._branch(command)
            if not self._has_room_for(command, group, earlier):
                return False
            scaling = choose_scaling(self._workspace, command, group, is_busy=True)
        except Declined:
            if command.kind is Kind.SIGNAL:
                raise
            return False
        if not scaling.added:
            return False
        scaling = replace(scaling, during=whole[0].id if whole else 0)
        doing = record_scaling(self._workspace, command, group, scaling)
        operation = self._start(command)
        if group.is_busy:
            operation.journal.remark(group, events.Grown(doing))
        else:
            if "stable" not in group.provenance:  # the first release stored none
                note_stable_definition(group, self._graph.stacks[group.physical_id])
            operation.begin(group, Action.UPDATE, doing)
        return True

    def _has_room_for(
        self, command: CommandRecord, group: ResourceRecord, earlier: list[CommandRecord]
    ) -> bool:
        """Whether the group's state, and the other commands on it, let it grow now."""
        others = self._others_on(group)
        if any(it.branch != group.id for it in others) or (others and command.kind is Kind.SIGNAL):
            return False
        waiting = (it for it in earlier if it.progress == Progress.WAITING)
        if any(it.resource_id == command.resource_id for it in waiting):
            return False
        if group.suspended or any(it.action == Action.DELETE for it in self._graph.lineage(group)):
            return False
        return "stable" in group.provenance if group.is_busy else group.is_settled

    def _branch(self, command: CommandRecord) -> ResourceRecord:
        if command.kind is not Kind.PRUNE:
            return find_group(self._graph, command)
        if (owner := self._graph.resources.get(command.branch)) is None:
            raise Declined("that nested stack is gone already")
        return owner

    def _others_on(self, branch: ResourceRecord) -> list[CommandRecord]:
        """Return the commands that run on this branch, inside it, or on one that encloses it."""
        graph = self._graph
        running = (it for it in self._open if it.progress == Progress.RUNNING)
        return [
            it
            for it in running
            if (other := graph.resources.get(it.branch))
            and (branch in graph.lineage(other) or other in graph.lineage(branch))
        ]

    def _start(self, command: CommandRecord) -> Operation:
        command.start(self._now())
        self._journal.save(command)
        return self._spawn(command)

    def _spawn(self, command: CommandRecord, *, is_resumed: bool = False) -> Operation:
        operation = Operation(self._workspace, command, is_resumed=is_resumed)
        if command.is_growth:
            members = self._graph.resources[command.branch].physical_id
            self._workspace.growth.add(
                command.id, members, self._workspace.loop.spawn(grow(operation))
            )
        else:
            self._workspace.loop.spawn(carry_out(operation))
        return operation

    def _decline(self, command: CommandRecord, reason: str) -> None:
        command.cause = reason
        self._report(command, events.Declined(reason))
        self._end(command, Outcome.DECLINED)

    def _report(self, command: CommandRecord, outcome: events.AnyDetail) -> None:
        row = self._graph.resources.get(command.resource_id)
        journal = self._journal.for_command(command.id)
        if row and command.kind is Kind.PRUNE:  # a client may be waiting for the delete to end
            journal.event(row, Action.DELETE, State.FAILED, outcome)
        else:
            journal.event(row or self._graph.root, Action.SIGNAL, State.COMPLETE, outcome)

    def _end(self, command: CommandRecord, outcome: Outcome) -> None:
        command.end(outcome)
        self._journal.save(command)

    def _now(self) -> datetime:
        return self._workspace.runtime.now()


def _may_grow(command: CommandRecord) -> bool:
    if isinstance(arguments := command.arguments, Resize):
        return not (arguments.replaces or arguments.removes)
    return command.kind in (Kind.SIGNAL, Kind.RESIZE)


def _allows_growth(command: CommandRecord) -> bool:
    """Whether this command for the whole stack is a running update, or the rollback of one."""
    is_update = (
        bool(command.rollback_to) if command.is_rolling_back else command.kind is Kind.UPDATE
    )
    return is_update and command.progress == Progress.RUNNING


def _busy_with(command: CommandRecord) -> str:
    return f"the stack is being {command.kind.past_tense}"
