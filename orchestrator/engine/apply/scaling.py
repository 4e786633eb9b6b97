"""Brings a group to the size on its row, after a signal, a resize or self-healing.

Scaling never updates a member that works. New and rebuilt members get the group's stable
definition, so an update that failed or was cancelled spreads no further.
"""

from dataclasses import replace

from orchestrator.datatypes.status import Kind
from orchestrator.engine.groups.controller import Move, Occasion
from orchestrator.engine.groups.members import members_of
from orchestrator.engine.plan.blueprints import with_members
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.language.document import Location

from .converge import Convergence
from .objects.inspection import record_listed_drift
from .objects.lifecycle import Lifecycle
from .traversal import Traversal


async def scale(members: StackRecord, lifecycle: Lifecycle, traversal: Traversal) -> None:
    op, graph = lifecycle.op, lifecycle.op.graph
    group = graph.resources[members.owner_id]
    group.checkpoint = {}  # a later rollback must keep this size
    stable, file = _as_last_rolled_out(group, members)
    convergence = Convergence(lifecycle, traversal, stable.revision, keep_sizes=True)
    try:
        op.workspace.add_inline_templates(convergence.bundle, members)
        where = Location(convergence.bundle.document(file))
        blueprint = convergence.blueprint(stable, where)
        assert blueprint.group is not None
        lacking = blueprint.group.size - len(graph.names(members))
        convergence.check_limits(group, lacking)
        is_healthy = members.health.keys() <= {"complete"}
        if lacking > 0 and is_healthy and group.sizing and not op.halted:
            # Create these first, so that the time to grow does not depend on the group's size.
            if not await convergence.add_members(members, blueprint, lacking):
                return
        elif op.command.kind is not Kind.HEAL:  # healing has just had a scan
            await record_listed_drift(op, members)
        blueprint, steps = with_members(
            blueprint, members_of(graph, members), _occasion(op.command)
        )
        op.guard.add_member_steps(steps)
        untouched = dict.fromkeys(it.name for it in steps if it.move is Move.KEEP)
        is_done = await convergence.stack(members, blueprint, untouched)
        if is_done and not op.halted:
            await traversal.clean(members)
    except Exception as error:
        op.fail(group, op.failures.explain(group, error))


def _as_last_rolled_out(group: ResourceRecord, members: StackRecord) -> tuple[ResourceRecord, str]:
    """Return a copy of the group's row with its stable definition, and that definition's file."""
    if (stable := group.provenance.get("stable")) is None:
        return group, members.file
    properties = group.properties | stable["properties"]
    copy = replace(group, properties=properties, uses=stable["uses"], revision=stable["revision"])
    return copy, stable["file"]


def _occasion(command: CommandRecord) -> Occasion:
    assert command.scaling is not None
    if command.kind is Kind.HEAL:
        return Occasion.HEALING
    is_scale_in = command.kind is Kind.SIGNAL and command.scaling.after <= command.scaling.before
    return Occasion.SCALE_IN if is_scale_in else Occasion.RESIZE
