"""Brings a group to the size on its row, after a signal, a resize or healing.

Scaling never updates a member that works. New and rebuilt members get the group's stable
definition, so an update that failed or was cancelled spreads no further.
"""

from dataclasses import replace

from msgspec import structs

from orchestrator.datatypes import events
from orchestrator.datatypes.commands import Autoscale, Replace
from orchestrator.datatypes.status import Kind
from orchestrator.engine.groups.controller import Move, Occasion
from orchestrator.engine.groups.members import members_of, new_member_name, stable_properties
from orchestrator.engine.groups.sizing import count_after_signal
from orchestrator.engine.plan.blueprints import with_members
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.language.document import Location
from orchestrator.resources.nesting import Blueprint

from .converge import Convergence
from .objects.inspection import record_scan
from .objects.lifecycle import Lifecycle
from .operations.operation import Operation
from .stable_definitions import recover_stable_definition
from .traversal import Traversal


async def scale(members: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    op, graph, growth = lifecycle.op, lifecycle.op.graph, lifecycle.op.workspace.growth
    group, arguments = graph.resources[members.owner_id], op.command.arguments
    group.checkpoint = {}  # a later rollback must keep this size
    try:
        await growth.ended(members.id)
        convergence, blueprint = as_last_rolled_out(group, lifecycle, traversal)
        assert blueprint.group is not None
        lacking = blueprint.group.size - len(graph.names(members))
        convergence.check_limits(group, lacking)
        is_healthy = members.health.keys() <= {"complete"}
        if lacking > 0 and is_healthy and group.sizing and not op.halted:
            # Create these first, so that the time to grow does not depend on the group's size.
            names = [new_member_name(op.workspace.runtime.random) for _ in range(lacking)]
            if not await convergence.add_members(members, blueprint, names):
                return
            await growth.ended(members.id)
        elif op.command.kind is not Kind.HEAL or arguments:  # self-healing has just had a scan
            await _read_members(lifecycle, members)
            _count_again(op, group)
        blueprint, steps = with_members(
            _at_its_size(blueprint, group),
            members_of(graph, members),
            _occasion(op.command),
            replacing=arguments.members if isinstance(arguments, Replace) else None,
            full_zones=group.as_group.zones_to_avoid(op.now()),
        )
        op.guard.add_member_steps(steps)
        untouched = dict.fromkeys(it.name for it in steps if it.move is Move.KEEP)
        is_done = await convergence.stack(members, blueprint, untouched)
        if is_done and not op.halted:
            await traversal.clean(members)
        else:  # a member that fails to be rebuilt is no reason to keep the surplus
            surplus = {it.name for it in steps if it.move is Move.REMOVE}
            await traversal.clean(members, [it for it in graph.rows(members) if it.name in surplus])
    except Exception as error:
        cause = op.failures.explain(group, error)
        # The group must not end before the work that this command began under another worker.
        await lifecycle.all_settled()
        await traversal.finish_removals(members)
        op.fail(group, cause)


def as_last_rolled_out(
    group: ResourceRecord, lifecycle: Lifecycle, traversal: Traversal
) -> tuple[Convergence, Blueprint]:
    """Return the group's stable blueprint, with no members yet, and what applies it."""
    recover_stable_definition(group, lifecycle, traversal)
    members, stable = lifecycle.op.graph.stacks[group.physical_id], group.provenance.get("stable")
    row, file = group, stable["file"] if stable else members.file
    if stable:
        properties = stable_properties(group)
        row = replace(
            group, properties=properties, uses=stable["uses"], revision=stable["revision"]
        )
    convergence = Convergence(lifecycle, traversal, row.revision, keep_sizes=True)
    lifecycle.op.workspace.add_inline_templates(convergence.bundle, members)
    blueprint = convergence.blueprint(row, Location(convergence.bundle.document(file)))
    return convergence, _at_its_size(blueprint, group)


def _at_its_size(blueprint: Blueprint, group: ResourceRecord) -> Blueprint:
    assert blueprint.group is not None
    size = group.sizing.size if group.sizing else blueprint.group.size
    return replace(blueprint, group=replace(blueprint.group, size=size))


async def _read_members(lifecycle: Lifecycle, members: StackRecord) -> None:
    """Read the members from the cloud, and again if the group grows meanwhile."""
    growth, started = lifecycle.op.workspace.growth, -1
    while started != growth.started[members.id]:
        await growth.ended(members.id)
        started = growth.started[members.id]
        await record_scan(lifecycle.op, members)


def _count_again(op: Operation, group: ResourceRecord) -> None:
    """Shrink by less if a signal counted without members that a fresh read shows to be back."""
    command, sizing = op.command, group.sizing
    assert command.scaling is not None
    if not sizing or command.kind is not Kind.SIGNAL or _occasion(command) is not Occasion.SCALE_IN:
        return
    working, after = count_after_signal(op.graph, command, group)
    if working > command.scaling.before and after > sizing.size:
        command.scaling = structs.replace(command.scaling, before=working, after=after)
        group.sizing = structs.replace(sizing, size=after)
        op.journal.save(command)
        op.journal.remark(group, events.Recounted(working, after))
        op.journal.save(group)


def _occasion(command: CommandRecord) -> Occasion:
    assert command.scaling is not None
    before, after = command.scaling.before, command.scaling.after
    if command.kind is Kind.HEAL:
        return Occasion.HEALING
    if isinstance(command.arguments, Autoscale):
        return Occasion.SCALE_IN if after < before else Occasion.RESIZE
    return Occasion.SCALE_IN if command.kind is Kind.SIGNAL and after <= before else Occasion.RESIZE
