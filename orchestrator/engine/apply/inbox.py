"""Orders a root stack's commands: decides which run, wait, or are superseded or declined."""

from collections.abc import Iterable
from datetime import datetime

from msgspec.structs import replace

from orchestrator.datatypes import events
from orchestrator.datatypes.commands import Outcome, Resize, Scaling
from orchestrator.datatypes.status import Action, Deletion, Kind, Progress, State
from orchestrator.engine.groups.controller import Declined
from orchestrator.engine.groups.members import desired_size
from orchestrator.engine.groups.sizing import asks_past_maximum, find_group, new_size
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.records import ResourceRecord

from .handlers import carry_out
from .notices import deliver
from .operations.operation import Operation
from .operations.outputs import refresh_from
from .operations.workspace import Workspace


class Inbox:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._graph, self._journal = workspace.graph, workspace.journal
        self._open: list[CommandRecord] = []
        self._stale = {it.id: it for it in self._graph.stacks.values() if it.outputs_are_stale}
        self.last_id = 0

    def receive(self, commands: Iterable[CommandRecord]) -> None:
        for command in commands:
            self._open.append(command)
            self.last_id = command.id
            self._protect(command.plan.retained if command.plan else ())
            if command.progress == Progress.RUNNING:  # another worker began it
                self._spawn(command, is_resumed=True)

    def _protect(self, row_ids: Iterable[str]) -> None:
        """Apply a new Retain policy at once, since the update may fail before it reaches the
        row.
        """
        for row in filter(None, map(self._graph.resources.get, row_ids)):
            row.deletion_policy = Deletion.RETAIN
            self._journal.save(row)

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
                if command.progress != Progress.DONE:
                    self._supersede(command, newest)
        earlier: list[CommandRecord] = []
        for command in self._open:
            if command.progress == Progress.WAITING:
                self._consider(command, earlier)
            if command.progress != Progress.DONE:
                earlier.append(command)
        self._open = earlier
        while self._stale and not earlier:  # refresh outputs only when no command is open
            if not (stack := self._stale.popitem()[1]).deleted_at:
                stack.outputs_are_stale = False
                self._journal.save(stack)
                refresh_from(self._workspace, stack)

    def _notify(self, command: CommandRecord) -> None:
        row = self._graph.resources.get(command.resource_id)
        if row and (row.physical_id or command.kind is Kind.UNHOOK):
            deliver(self._workspace, command, row)
            if command.kind is not Kind.UNHOOK:
                stack = self._stale[row.stack_id] = self._graph.stacks[row.stack_id]
                stack.outputs_are_stale = True
                self._journal.save(stack)
        elif command.kind is Kind.REPORT:
            self._report(command, events.ReportIgnored("the resource does not exist"))
        self._end(command, Outcome.DELIVERED)

    def _superseding(self) -> CommandRecord | None:
        waiting = (it for it in reversed(self._open) if it.progress == Progress.WAITING)
        return next((command for command in waiting if command.kind.supersedes), None)

    def _supersede(self, command: CommandRecord, by: CommandRecord) -> None:
        if command.progress == Progress.WAITING and not command.kind.is_for_whole_stack:
            self._decline(command, _busy_with(by))
            return
        self._end(command, Outcome.SUPERSEDED)
        # A client that waits for this action would otherwise wait for ever.
        if command.kind.is_for_whole_stack and command.action != by.action:
            reason = f"Stack {command.action} stopped: {_busy_with(by)}"
            self._journal.event(self._graph.root, command.action, State.FAILED, reason)

    def _consider(self, command: CommandRecord, earlier: list[CommandRecord]) -> None:
        if command.kind.is_for_whole_stack:
            if not earlier:
                self._graph.root.state = State.IN_PROGRESS  # as admission has stored it
                self._start(command)
            return
        try:
            conflict = next((_busy_with(it) for it in earlier if it.kind.is_for_whole_stack), "")
            if not conflict:
                branch = self._branch(command)
                conflict = "the group is already scaling" if self._is_in_use(branch) else ""
            if conflict:
                if command.kind is Kind.SIGNAL:  # a person's request waits instead
                    raise Declined(conflict)
            elif command.kind is Kind.PRUNE:
                self._start(command)
            elif command.kind is Kind.HEAL:
                size = desired_size(self._graph, branch)
                command.scaling = Scaling(branch.id, size, size, cooldown=0)
                self._start(command).begin(branch, Action.UPDATE, "Replacing its lost members")
            else:
                self._scale(command, branch)
        except Declined as reason:
            self._decline(command, str(reason))

    def _branch(self, command: CommandRecord) -> ResourceRecord:
        if command.kind is not Kind.PRUNE:
            return find_group(self._graph, command)
        if (owner := self._graph.resources.get(command.branch)) is None:
            raise Declined("that nested stack is gone already")
        return owner

    def _is_in_use(self, branch: ResourceRecord) -> bool:
        """Whether a command is running on this branch, inside it, or on one that encloses it."""
        graph = self._graph
        running = (it.branch for it in self._open if it.progress == Progress.RUNNING)
        others = filter(None, map(graph.resources.get, running))
        return any(branch in graph.lineage(it) or it in graph.lineage(branch) for it in others)

    def _scale(self, command: CommandRecord, group: ResourceRecord) -> None:
        assert group.sizing is not None
        if command.kind is Kind.SIGNAL:
            capped_at = self._now() if asks_past_maximum(self._graph, command, group) else None
            if capped_at != group.sizing.capped_at:
                group.sizing = replace(group.sizing, capped_at=capped_at)
                self._journal.save(group)
        scaling = new_size(self._graph, command, group, self._now())
        before, after, most = (
            scaling.before,
            scaling.after,
            self._workspace.runtime.limits.resources,
        )
        if self._graph.would_pass(most, added=after - before):
            raise Declined(f"the stack would pass the limit of {most:,} resources")
        if command.kind is Kind.SIGNAL:
            self._report(command, events.Scaled(before, after))
        command.scaling, group.sizing = scaling, replace(group.sizing, size=after)
        doing = f"Resizing from {before} to {after}"
        if isinstance(command.arguments, Resize) and command.arguments.replaces:
            doing = f"Replacing {command.arguments.replaces}"
        self._start(command).begin(group, Action.UPDATE, doing)

    def _start(self, command: CommandRecord) -> Operation:
        command.start(self._now())
        self._journal.save(command)
        return self._spawn(command)

    def _spawn(self, command: CommandRecord, *, is_resumed: bool = False) -> Operation:
        operation = Operation(self._workspace, command, is_resumed=is_resumed)
        self._workspace.loop.spawn(carry_out(operation))
        return operation

    def _decline(self, command: CommandRecord, reason: str) -> None:
        command.cause = reason
        self._report(command, events.Declined(reason))
        self._end(command, Outcome.DECLINED)

    def _report(self, command: CommandRecord, outcome: events.AnyDetail) -> None:
        row = self._graph.resources.get(command.resource_id)
        if row and command.kind is Kind.PRUNE:  # a client may be waiting for the delete to end
            self._journal.event(row, Action.DELETE, State.FAILED, outcome)
        else:
            self._journal.event(row or self._graph.root, Action.SIGNAL, State.COMPLETE, outcome)

    def _end(self, command: CommandRecord, outcome: Outcome) -> None:
        command.end(outcome)
        self._journal.save(command)

    def _now(self) -> datetime:
        return self._workspace.runtime.now()


def _busy_with(command: CommandRecord) -> str:
    return f"the stack is being {command.kind.past_tense}"
