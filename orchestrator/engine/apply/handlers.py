"""One handler for each kind of command. Each can be restarted from any point."""

from collections.abc import Awaitable, Callable

from orchestrator.engine.state.records import StackRecord
from orchestrator.resources.nesting import Blueprint
from orchestrator.status import Action, Kind, Progress, Role, State

from .converge import Convergence
from .inspection import record_drift
from .lifecycle import Lifecycle
from .operation import Operation
from .outputs import refresh, refresh_above
from .rollback import abandon_replacements, begin_rollback, keep_the_best_members
from .scaling import scale
from .traversal import Traversal

Handler = Callable[[StackRecord, Lifecycle, Traversal], Awaitable[None]]


async def carry_out(op: Operation) -> None:
    """Run a command to its end, with any rollback, and record its outcome."""
    command, root = op.command, op.graph.root
    if command.kind.is_for_whole_stack:
        await _act(op, root, _handler(op))
        if op.halted:
            revision = command.rollback_target(root)
            if revision is None or not op.command.is_cancel:
                op.journal.set_root_status(command, State.FAILED, op.failures.cause(root.id))
            if revision is not None:
                begin_rollback(op, revision)
                await carry_out(Operation(op.workspace, command))
                return
        else:
            undone = command.arguments.get("rolls_back_after")
            reason = f"Stack {command.action} completed successfully"
            reason = f"Rolled back after: {undone}" if undone else reason
            if remarks := command.arguments.get("remarks"):
                reason = " ".join([reason.rstrip(".") + ".", *remarks])
            op.journal.set_root_status(command, State.COMPLETE, reason)
        if command.is_rolling_back and (cancelled := command.arguments.get("interrupts")):
            # This event comes last, since a client waiting for the cancel stops at the first final
            # status.
            op.journal.event(root, cancelled, State.FAILED, command.arguments["rolls_back_after"])
    elif command.kind is Kind.PRUNE:
        if owner := op.graph.resources.get(command.branch):  # else another worker has done it
            await _act(op, op.graph.stacks[owner.physical_id], _prune)
    else:
        group = op.graph.resources[command.branch]
        await _act(op, op.graph.stacks[group.physical_id], scale)
        if group.is_busy:
            op.conclude(group, not op.halted)
        if op.halted:  # or each further alarm would try again at once
            op.start_cooldown(group)
        refresh_above(op.workspace, group)
    outcome = "rolled back" if command.is_rolling_back else "complete"
    command.progress, command.outcome = Progress.DONE, "failed" if op.halted else outcome
    command.payload = None
    op.journal.save(command)


def _handler(op: Operation) -> Handler:
    command = op.command
    if op.command.is_cancel:
        return _cancel
    if command.action is Action.DELETE or (command.is_rolling_back and not command.revision):
        return _empty
    others = {Action.CHECK: _check, Action.SUSPEND: _switch, Action.RESUME: _switch}
    return others.get(command.action, _converge)


async def _act(op: Operation, scope: StackRecord, handler: Handler) -> None:
    lifecycle = Lifecycle(op)
    traversal = Traversal(lifecycle)
    if op.is_resumed:
        op.failures.recall(scope)
    lifecycle.take_over(scope, in_cloud_too=not _hands_over(op))
    await handler(scope, lifecycle, traversal)
    await lifecycle.all_settled()
    traversal.go_on_removing(op.graph.below(scope))
    await traversal.all_removed()
    await lifecycle.alterations.catch_up()
    if op.halted and not _hands_over(op):
        _account_for_the_rest(op, scope)


def _hands_over(op: Operation) -> bool:
    """Whether this is a cancel with a rollback, which takes over the work in the cloud."""
    return op.command.is_cancel and op.command.rollback_target(op.graph.root) is not None


async def _converge(root: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    op = lifecycle.op
    if op.command.arguments.get("converge"):
        await record_drift(op)
    keep_sizes = op.command.arguments.get("keep_sizes", False)
    convergence = Convergence(lifecycle, traversal, op.command.revision, keep_sizes=keep_sizes)
    if await convergence.stack(root, Blueprint.main(convergence.bundle)) and not op.halted:
        root.good_revision = op.command.revision
        await traversal.clean(root)


async def _cancel(root: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    if not _hands_over(lifecycle.op):
        await abandon_replacements(lifecycle, traversal)


async def _empty(root: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    if await traversal.empty(root):
        root.outputs = {}


async def _switch(root: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    await traversal.switch(root, lifecycle.op.command.action)


async def _check(root: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    op = lifecycle.op
    await traversal.check(root)
    nested = filter(None, map(op.graph.nested, op.graph.below(root)))
    refresh(op.workspace, [*nested, root])


async def _prune(stack: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    op = lifecycle.op
    gone = op.graph.resources[stack.owner_id]
    parent = op.graph.stacks[gone.stack_id]
    if await traversal.remove(gone) and gone.role == Role.CURRENT:  # still in the template
        vacancy = op.journal.add_resource(parent, gone.name, gone.type_name, gone.type)
        op.journal.set_reason(vacancy, "Its stack was deleted. The next update makes it again.")
    refresh_above(op.workspace, gone)


def _account_for_the_rest(op: Operation, scope: StackRecord) -> None:
    """After a failure, end every row still in progress, and say why the others never started."""
    for row in op.graph.below(scope):
        if row.is_busy:
            # A row that this command owns has succeeded, and was only waiting for the cleanup.
            op.conclude(row, succeeded=op.owns(row))
        elif row.is_unstarted and op.command.kind is not Kind.CHECK:
            op.journal.set_reason(row, f"Not started, {op.failures.halt_reason}")
        if row.sizing and row.exists and row.has_failed and keep_the_best_members(op, row):
            refresh_above(op.workspace, row)
