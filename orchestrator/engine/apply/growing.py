"""Adds members to a group while an update, or other scaling, is at work on it.

The new members get the stable definition. Those that cannot be built are deleted again and the size
is lowered, so that the other command neither fails for them nor has to build them.
"""

from msgspec.structs import replace

from orchestrator.datatypes.commands import Outcome
from orchestrator.datatypes.status import Action, Role
from orchestrator.engine.coroutines.loop import all_succeed
from orchestrator.engine.groups.controller import MemberStep, Move
from orchestrator.engine.state.records import ResourceRecord, StackRecord

from .objects.lifecycle import Lifecycle
from .operations.operation import Operation
from .rollback import amend_checkpoint
from .scaling import as_last_rolled_out
from .traversal import Traversal
from .zones import avoid_full_zones


async def grow(op: Operation) -> None:
    command, graph = op.command, op.graph
    assert command.scaling is not None
    assert command.scaling.added is not None
    group, lifecycle = graph.resources[command.branch], Lifecycle(op)
    members, traversal = graph.stacks[group.physical_id], Traversal(lifecycle)
    if op.is_resumed:
        op.failures.recall(members)
    lifecycle.take_over(members)
    if not command.cause:  # or it failed under another worker, and only its cleanup is left
        await _build(members, lifecycle, traversal)
        await lifecycle.all_settled()
        if op.halted and avoid_full_zones(op):
            await grow(Operation(op.workspace, command))
            return
        _keep_those_built(op, group)
    failed = [it for it in graph.rows(members) if it.name in command.scaling.added]
    failed = [it for it in failed if it.role == Role.RETIRED]
    op.guard.add_member_steps(
        MemberStep(Move.REMOVE, it.name, "it was never built") for it in failed
    )
    await all_succeed([traversal.remove(it) for it in failed])
    await lifecycle.alterations.catch_up()
    await op.workspace.growth.ended(members.id, after=command.id)
    if op.owns(group) and group.is_busy:
        op.complete(group, command.cause and f"It could not grow: {command.cause}")
    op.start_cooldown(group)
    op.workspace.refresh_later(graph.stacks[group.stack_id])
    command.end(Outcome.FAILED if command.cause else Outcome.COMPLETE)
    op.journal.save(command)


async def _build(members: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    op, command = lifecycle.op, lifecycle.op.command
    assert command.scaling is not None
    group, names = op.graph.resources[members.owner_id], command.scaling.added or ()
    op.guard.add_member_steps(MemberStep(Move.APPLY, it, "it was never built") for it in names)
    try:
        convergence, blueprint = as_last_rolled_out(group, lifecycle, traversal)
        await convergence.add_members(
            members, blueprint, names, added_during=command.scaling.during
        )
        await traversal.clean(members, [it for it in op.graph.rows(members) if it.name in names])
    except Exception as error:
        op.refuse(group, Action.UPDATE, op.failures.explain(group, error))


def _keep_those_built(op: Operation, group: ResourceRecord) -> None:
    """Retire the new members that were not built, and take them off the group's size."""
    command, graph = op.command, op.graph
    assert command.scaling is not None
    assert group.sizing is not None
    rows = {name: graph.named(group.physical_id, name) for name in command.scaling.added or ()}
    built = [name for name, them in rows.items() if them and not them[0].was_never_finished]
    if len(built) == len(rows):
        return
    amend_checkpoint(op.journal, group, drop=(failed := [it for it in rows if it not in built]))
    for name in failed:
        for row in rows[name]:
            op.journal.set_role(row, Role.RETIRED)
    group.sizing = replace(group.sizing, size=group.sizing.size - len(rows) + len(built))
    scope = group.physical_id if op.failures.has_cause(group.physical_id) else group.stack_id
    command.cause = str(op.failures.cause(scope))
    op.journal.save(group)
    op.journal.save(command)
