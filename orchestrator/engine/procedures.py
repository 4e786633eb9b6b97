"""Each kind of command, from start to end. All of them can be started again halfway."""

from orchestrator.language.document import Location
from orchestrator.resources.nesting import Blueprint
from orchestrator.status import Action, Kind, Progress, State

from .converge import Convergence
from .lifecycle import Lifecycle
from .operation import Operation
from .outputs import refresh_outputs_above
from .records import ResourceRecord, StackRecord
from .walks import Walks


async def carry_out(op: Operation) -> None:
    command, graph = op.command, op.graph
    group = None if command.kind.is_for_whole_stack else graph.resources[command.arguments["group"]]
    scope = graph.stacks[group.physical_id] if group else graph.root
    lifecycle = Lifecycle(op)
    walks = Walks(lifecycle)
    op.recall_failures(scope)
    lifecycle.adopt(scope)

    if group:
        await _scale(group, scope, lifecycle, walks)
    elif command.kind in (Kind.CREATE, Kind.UPDATE):
        await _converge(scope, lifecycle, walks)
    elif command.kind is Kind.DELETE:
        await walks.empty(scope)
    else:
        await walks.switch(scope, Action[command.kind.name])
    await lifecycle.all_settled()
    await walks.all_removed()

    if op.halted:
        _account_for_the_rest(op, scope)
    if group:
        if group.is_busy:
            op.conclude(group, not op.halted)
        refresh_outputs_above(op.workspace, group)
    elif op.halted:
        op.journal.finish_root(command, State.FAILED, op.cause(scope))
    else:
        reason = f"Stack {command.kind.name} completed successfully"
        op.journal.finish_root(command, State.COMPLETE, reason)
    command.progress, command.outcome = Progress.DONE, "failed" if op.halted else "complete"
    op.journal.save(command)


async def _converge(root: StackRecord, lifecycle: Lifecycle, walks: Walks) -> None:
    op = lifecycle.op
    keep_sizes = op.command.arguments.get("keep_sizes", False)
    convergence = Convergence(lifecycle, walks, op.command.revision, keep_sizes=keep_sizes)
    blueprint = Blueprint.of(convergence.bundle.main, convergence.bundle.parameters())
    if await convergence.stack(root, blueprint) and not op.halted:
        await walks.clean(root)


async def _scale(
    group: ResourceRecord, members: StackRecord, lifecycle: Lifecycle, walks: Walks
) -> None:
    """The new size is already on the group's row."""
    op = lifecycle.op
    convergence = Convergence(lifecycle, walks, group.revision, keep_sizes=True)
    try:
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
        elif row.action == Action.INIT:
            op.journal.set_reason(row, f"Not started, {op.excuse}")
