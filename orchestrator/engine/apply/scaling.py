"""Brings a group to the size on its row, after a signal, a resize or self-healing.

Scaling never updates a member that works. New and rebuilt members get the group's stable
definition, so an update that failed or was cancelled spreads no further.
"""

from dataclasses import replace

from orchestrator.engine.groups.members import describe
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.language.document import Location
from orchestrator.status import Kind, Role

from .converge import Convergence
from .inspection import record_listed_drift
from .lifecycle import Lifecycle
from .operation import Operation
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
        lacking = group.sizing.size - len(graph.names(members)) if group.sizing else 0
        if lacking > 0 and members.health.keys() <= {"complete"} and not op.halted:
            # Create these first, so that the time to grow does not depend on the group's size.
            newcomers = convergence.blueprint(stable, where, newcomers=lacking)
            if not await convergence.add_members(members, newcomers):
                return
        elif op.command.kind is not Kind.HEAL:  # healing has just had a scan
            await record_listed_drift(op, group)
        blueprint = convergence.blueprint(stable, where)
        is_done = await convergence.stack(members, blueprint, lambda row: _stays_as_it_is(op, row))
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


def _stays_as_it_is(op: Operation, row: ResourceRecord) -> bool:
    if row.role != Role.CURRENT or row.is_busy:
        return False
    command, member = op.command, describe(op.graph, row)
    if command.kind is Kind.HEAL and op.graph.has_lost(row):
        return False
    if command.kind is Kind.SIGNAL and command.arguments["after"] <= command.arguments["before"]:
        return member.counts  # a scale-in builds nothing
    return not member.needs_building
