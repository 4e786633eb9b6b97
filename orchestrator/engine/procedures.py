"""Each kind of command, from start to end. All of them can be started again halfway."""

from orchestrator.language.document import Location
from orchestrator.resources.nesting import Blueprint
from orchestrator.status import Action, Kind, Progress, State

from .converge import Convergence
from .lifecycle import Lifecycle
from .operation import Operation
from .outputs import refresh, refresh_above
from .records import ResourceRecord, StackRecord
from .undoing import abandon_replacements, begin_rollback
from .walks import Walks


async def carry_out(op: Operation) -> None:
    command, graph = op.command, op.graph
    group = None if command.kind.is_for_whole_stack else graph.resources[command.arguments["group"]]
    scope = graph.stacks[group.physical_id] if group else graph.root
    hands_over = op.is_cancel and "rollback_to" in command.arguments
    lifecycle = Lifecycle(op)
    walks = Walks(lifecycle)
    op.recall_failures(scope)
    lifecycle.adopt(scope, in_cloud_too=not hands_over)  # else the rollback deals with those

    if group:
        await _scale(group, scope, lifecycle, walks)
    elif op.is_cancel:
        if not hands_over:
            await abandon_replacements(lifecycle, walks)
    elif command.action is Action.DELETE or (command.is_rolling_back and not command.revision):
        scope.outputs = {} if await walks.empty(scope) else scope.outputs
    elif command.action is Action.CHECK:
        await _check(scope, walks, op)
    elif command.action in (Action.SUSPEND, Action.RESUME):
        await walks.switch(scope, command.action)
    else:
        await _converge(scope, lifecycle, walks)
    await lifecycle.all_settled()
    await walks.all_removed()

    if op.halted and not hands_over:
        _account_for_the_rest(op, scope)
    if group:
        if group.is_busy:
            op.conclude(group, not op.halted)
        refresh_above(op.workspace, group)
    elif op.halted:
        op.journal.set_root_status(command, State.FAILED, op.cause(scope))
    else:
        reason = f"Stack {command.action} completed successfully"
        if command.is_rolling_back:
            reason = f"Rolled back after: {command.arguments['cause']}"
        op.journal.set_root_status(command, State.COMPLETE, reason)
    if op.halted and "rollback_to" in command.arguments:
        begin_rollback(op)
        await carry_out(Operation(op.workspace, command))
        return
    outcome = "rolled back" if command.is_rolling_back else "complete"
    command.progress, command.outcome = Progress.DONE, "failed" if op.halted else outcome
    op.journal.save(command)


async def _converge(root: StackRecord, lifecycle: Lifecycle, walks: Walks) -> None:
    op = lifecycle.op
    keep_sizes = op.command.arguments.get("keep_sizes", False)
    convergence = Convergence(lifecycle, walks, op.command.revision, keep_sizes=keep_sizes)
    if await convergence.stack(root, Blueprint.main(convergence.bundle)) and not op.halted:
        # From here on old resources are lost, so a rollback could only do more harm.
        root.good_revision = op.command.revision
        op.command.arguments.pop("rollback_to", None)
        op.journal.save(op.command)
        await walks.clean(root)


async def _check(root: StackRecord, walks: Walks, op: Operation) -> None:
    await walks.check(root)
    nested = filter(None, map(op.graph.nested, op.graph.below(root)))
    refresh(op.workspace, [*nested, root])


async def _scale(
    group: ResourceRecord, members: StackRecord, lifecycle: Lifecycle, walks: Walks
) -> None:
    """The new size is already on the group's row."""
    op = lifecycle.op
    convergence = Convergence(lifecycle, walks, group.revision, keep_sizes=True)
    try:
        op.workspace.add_inline_templates(convergence.bundle, members)
        where = Location(convergence.bundle.document(members.file))
        blueprint = convergence.blueprint(group, where)
        if await convergence.stack(members, blueprint, mend=True) and not op.halted:
            await walks.clean(members)
    except Exception as error:
        op.fail(group, op.explain(group, error))


def _account_for_the_rest(op: Operation, scope: StackRecord) -> None:
    """After a failure nothing may be left in progress, and what never started says why."""
    for row in op.graph.below(scope):
        if row.is_busy:
            # One of ours has all that it wants, and was only waiting for the clean-up.
            op.conclude(row, succeeded=op.owns(row))
        elif row.action == Action.INIT and op.command.kind is not Kind.CHECK:
            op.journal.set_reason(row, f"Not started, {op.excuse}")
