"""Whether a signal or a resize may change a group's size now, and to what."""

from datetime import datetime

from orchestrator.datatypes.commands import Resize, Scaling
from orchestrator.datatypes.status import Kind, Role
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.scaling import Adjustment, ScalingPolicy

from .controller import Declined, size_after_signal
from .members import count_working, desired_size


def find_group(graph: Graph, command: CommandRecord) -> ResourceRecord:
    row = graph.resources.get(command.resource_id)
    if row and isinstance(row.type, ScalingPolicy):
        if not row.exists:
            raise Declined("the policy has not been created")
        members = graph.stacks.get(row.type.adjustment(row.properties).group)
        row = graph.owner(members) if members else None
    if not (row and (row.sizing or command.kind is Kind.HEAL) and row.exists):
        raise Declined("there is no such group")
    if any(each.role == Role.RETIRED for each in graph.lineage(row)):
        raise Declined("the group is to be deleted")
    return row


def new_size(graph: Graph, command: CommandRecord, group: ResourceRecord, now: datetime) -> Scaling:
    assert group.sizing is not None
    low, size, high = group.sizing.min, group.sizing.size, group.sizing.max
    if isinstance(command.arguments, Resize):
        if not low <= (asked := command.arguments.size) <= high:
            raise Declined(f"{asked} is now outside the group's bounds, {low} to {high}")
        return Scaling(group.id, size, asked, cooldown=None)
    if group.cooldown_until and now < group.cooldown_until:
        raise Declined(f"cooling down until {group.cooldown_until:%Y-%m-%d %H:%M:%S} UTC")
    adjustment, working = _signalled(graph, command, group)
    after = size_after_signal(adjustment, working, low, size, high)
    return Scaling(group.id, working, after, adjustment.cooldown)


def asks_past_maximum(graph: Graph, signal: CommandRecord, group: ResourceRecord) -> bool:
    assert group.sizing is not None
    adjustment, working = _signalled(graph, signal, group)
    return adjustment.wanted_size(working) > group.sizing.max


def _signalled(
    graph: Graph, signal: CommandRecord, group: ResourceRecord
) -> tuple[Adjustment, int]:
    """Return a signal's adjustment, and the number of members that it counts from."""
    policy = graph.resources[signal.resource_id]
    assert isinstance(policy.type, ScalingPolicy)
    working = count_working(graph, graph.stacks[group.physical_id], desired_size(graph, group))
    return policy.type.adjustment(policy.properties), working
