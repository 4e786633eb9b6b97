"""One handler for each kind of command. Each can be restarted from any point."""

from collections.abc import Awaitable, Callable
from datetime import timedelta

from orchestrator.datatypes.commands import Cancel, Outcome
from orchestrator.datatypes.stages import Stage, Trigger
from orchestrator.datatypes.status import Action, Kind, Protection, Role, State
from orchestrator.engine.plan.coverage import caused_by_drift, to_store
from orchestrator.engine.plan.planner import draft_plan
from orchestrator.engine.state.records import StackRecord
from orchestrator.resources.nesting import Blueprint

from .canary import has_failed_canary
from .converge import Convergence
from .objects.inspection import record_drift, record_scan
from .objects.lifecycle import Lifecycle
from .operations.operation import Operation
from .operations.outputs import refresh, refresh_above
from .rollback import begin_rollback, fall_back, keep_the_best_members
from .scaling import scale
from .snapshots import delete_every_snapshot, delete_snapshot, take_snapshot
from .traversal import Traversal
from .zones import avoid_full_zones

LONGEST_CANCEL = timedelta(seconds=30)
"""How long a stack reads IN_PROGRESS after a cancel without rollback."""

Handler = Callable[[StackRecord, Lifecycle, Traversal], Awaitable[None]]


async def carry_out(op: Operation) -> None:
    """Run a command to its end, with any rollback, and record its outcome."""
    command, root = op.command, op.graph.root
    if command.kind is Kind.SNAPSHOT:
        await take_snapshot(op)
        command.cause = str(op.failures.cause(root.id)) if op.halted else ""
        _end_root_status(op)
    elif command.kind is Kind.DELETE_SNAPSHOT:
        await delete_snapshot(op)
        if op.halted:
            command.cause = str(op.failures.cause(root.id))
            op.journal.event(root, Action.SNAPSHOT, State.FAILED, command.cause)
    elif command.kind.is_for_whole_stack:
        op = await _act(op, root, _handler(op))
        insists = op.halted and has_failed_canary(op.graph, command.id)
        if op.halted and (revision := command.rollback_target(root, insists=insists)) is not None:
            if not command.is_cancel:
                op.journal.set_root_status(command, State.FAILED, op.failures.cause(root.id))
            begin_rollback(op, revision)
            await carry_out(Operation(op.workspace, command))
            return
        _end_root_status(op)
    elif command.kind is Kind.PRUNE:
        if owner := op.graph.resources.get(command.branch):  # else another worker has done it
            await _act(op, op.graph.stacks[owner.physical_id], _prune)
    else:
        group = op.graph.resources[command.branch]
        op = await _act(op, op.graph.stacks[group.physical_id], scale)
        if group.is_busy:
            op.conclude(group, not op.halted)
        if op.halted:  # or each further alarm would try again at once
            op.start_cooldown(group)
            command.cause = group.reason
        refresh_above(op.workspace, group)
    if op.halted and not command.is_cancel:
        command.end(Outcome.FAILED)
    else:
        command.end(Outcome.ROLLED_BACK if command.is_rolling_back else Outcome.COMPLETE)
    op.journal.save(command)


def _end_root_status(op: Operation) -> None:
    command, root = op.command, op.graph.root
    if root.command == command.id and root.state != State.IN_PROGRESS:
        return  # a slow cancel has ended it already
    if op.halted:
        op.journal.set_root_status(command, State.FAILED, op.failures.cause(root.id))
    else:
        op.journal.set_root_status(command, State.COMPLETE, command.success)
    if command.is_rolling_back and isinstance(command.arguments, Cancel):
        # This event comes last, since a client waiting for the cancel stops at the first final
        # status.
        op.journal.event(root, command.arguments.interrupts, State.FAILED, command.cause)


def _handler(op: Operation) -> Handler:
    command = op.command
    if op.command.is_cancel:
        return _cancel
    if command.action is Action.DELETE or (command.is_rolling_back and not command.rollback_to):
        return _empty
    others = {Action.CHECK: _check, Action.SUSPEND: _switch, Action.RESUME: _switch}
    return others.get(command.action, _converge)


async def _act(op: Operation, scope: StackRecord, handler: Handler) -> Operation:
    """Run a handler, and again if another zone may help. Returns the operation of the last run."""
    lifecycle = Lifecycle(op)
    traversal = Traversal(lifecycle)
    op.graph.deleting.clear()
    if op.is_resumed:
        op.failures.recall(scope)
    lifecycle.take_over(scope, in_cloud_too=not _hands_over(op))
    await handler(scope, lifecycle, traversal)
    await lifecycle.all_settled()
    traversal.resume_removals(op.graph.below(scope))
    await traversal.all_removed()
    if op.command.kind not in (Kind.DELETE, Kind.CHECK) and not _hands_over(op):
        await lifecycle.draining.rejoin(scope)
    await lifecycle.alterations.catch_up()
    await op.workspace.growth.ended(None if op.halted and scope is op.graph.root else scope.id)
    if op.halted and not _hands_over(op):
        if avoid_full_zones(op):
            return await _act(Operation(op.workspace, op.command), scope, handler)
        _end_unfinished_rows(op, scope)
    return op


def _hands_over(op: Operation) -> bool:
    """Whether this is a cancel with a rollback, which takes over the work in the cloud."""
    return op.command.is_cancel and op.command.rollback_target(op.graph.root) is not None


async def _converge(root: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    op, command = lifecycle.op, lifecycle.op.command
    options, revision = command.options, command.target_revision
    convergence = Convergence(lifecycle, traversal, revision, keep_sizes=options.keep_sizes)
    op.graph.takeovers = (
        command.plan.takeovers if command.plan and not command.is_rolling_back else {}
    )
    if options.converge:
        await record_drift(op)
    if command.action is Action.UPDATE and (options.converge or command.plan is None):
        # No stored plan knows the drift just found, and the first release stored none at all.
        plan = draft_plan(op.graph, convergence.bundle, options)
        op.guard.add_plan(to_store(caused_by_drift(plan, command.id) if command.plan else plan))
    if await convergence.stack(root, Blueprint.main(convergence.bundle)) and not op.halted:
        root.good_revision = revision
        for row in op.graph.resources.values():
            if row.role == Role.RETIRED:  # if the cleanup fails, a later rollback may finish it
                row.provenance["obsolete_in"] = revision
                op.journal.save(row)
        await traversal.clean(root)
        _lift_restrictions(op)


def _lift_restrictions(op: Operation) -> None:
    """It comes last, so that the update that lifts a row's protection cannot destroy that row."""
    plan = op.command.plan
    for row_id, is_restricted in plan.restrictions.items() if plan else ():
        if not (is_restricted or op.command.is_rolling_back) and row_id in op.graph.resources:
            op.journal.set_protection(op.graph.resources[row_id], Protection.BY_ENVIRONMENT, False)


async def _cancel(root: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    """Let the work in flight finish. If that is slow, the stack's status ends without it."""
    op = lifecycle.op
    if _hands_over(op):
        return
    topic, is_finished = f"cancel {op.command.id}", False

    async def end_status_in_time() -> None:
        if not is_finished:
            await op.loop.sleep_until(op.command.started_at + LONGEST_CANCEL, topic)
        if not is_finished:
            _end_root_status(op)

    op.loop.spawn(end_status_in_time())
    for row in op.graph.resources.values() if op.command.action is Action.DELETE else ():
        if row.is_nested and row.stage == Stage.DELETING and row.role == Role.CURRENT:
            # Otherwise the next update would replace it, and all that is left in it.
            op.journal.advance(row, Trigger.CALL_OFF_DELETE)
    await lifecycle.all_settled()
    for stack in [*filter(None, map(op.graph.nested, op.graph.below(root))), root]:
        await fall_back(lifecycle, stack)
    is_finished = True
    op.loop.wake(topic)


async def _empty(root: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    if await traversal.empty(root):
        root.outputs = {}
        if lifecycle.op.command.kind is Kind.DELETE:  # last, so that a failed delete keeps them
            await delete_every_snapshot(lifecycle.op)


async def _switch(root: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    await traversal.switch(root, lifecycle.op.command.action)


async def _check(root: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    op = lifecycle.op
    await record_scan(op, root)
    await traversal.check(root)
    nested = filter(None, map(op.graph.nested, op.graph.below(root)))
    refresh(op.workspace, [*nested, root])


async def _prune(stack: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    op = lifecycle.op
    gone = op.graph.resources[stack.owner_id]
    parent = op.graph.stacks[gone.stack_id]
    if await traversal.remove(gone) and gone.role == Role.CURRENT:  # still in the template
        placeholder = op.journal.add_resource(parent, gone.name, gone.type_name, gone.type)
        op.journal.set_reason(placeholder, "Its stack was deleted. The next update makes it again.")
    refresh_above(op.workspace, gone)


def _end_unfinished_rows(op: Operation, scope: StackRecord) -> None:
    """After a failure, end every row still in progress, and say why the others never started."""
    for row in op.graph.below(scope):
        if row.is_busy and not (row.is_nested or op.owns(row)):
            # Its work was interrupted for a delete, which a hook or the guard then prevented.
            reason = f"Not finished, {op.failures.halt_reason}"
            op.journal.set_status(row, row.action, State.FAILED, reason, is_secondary_failure=True)
        elif row.is_busy:
            # A row that this command owns has succeeded, and was only waiting for the cleanup.
            op.conclude(row, succeeded=op.owns(row))
        elif row.is_unstarted and op.command.kind is not Kind.CHECK:
            op.journal.set_reason(row, f"Not started, {op.failures.halt_reason}")
        if row.sizing and row.exists and keep_the_best_members(op, row):
            refresh_above(op.workspace, row)
