"""Whether a signal or a resize may change a group's size now, and to what."""

from datetime import datetime

from orchestrator.datatypes.commands import Autoscale, Resize, Scaling
from orchestrator.datatypes.groups import Window
from orchestrator.datatypes.rows import Sizing
from orchestrator.datatypes.status import Kind, Role
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.scaling import Adjustment, ScalingPolicy, clamp

from .controller import Declined, size_after_signal
from .members import count_protected, count_working, desired_size, members_of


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


def new_size(
    graph: Graph,
    command: CommandRecord,
    group: ResourceRecord,
    now: datetime,
    *,
    is_busy: bool = False,
) -> Scaling:
    """Return what a command does to the size. While the group `is_busy`, all members count."""
    assert group.sizing is not None
    size, (low, high), arguments = group.sizing.size, bounds(graph, group), command.arguments
    if isinstance(arguments, Autoscale):
        if arguments.before != size or not low <= arguments.size <= high:
            raise Declined("the group has changed since that size was chosen")
        return Scaling(group.id, size, arguments.size, cooldown=0)
    if isinstance(arguments, Resize) and arguments.removes:
        return Scaling(group.id, size, _without(graph, group, arguments.removes), cooldown=None)
    if isinstance(arguments, Resize):
        if not (low <= arguments.size <= high or arguments.replaces):
            raise Declined(f"{arguments.size} is now outside the group's bounds, {low} to {high}")
        return Scaling(group.id, size, size if arguments.replaces else arguments.size, None)
    if group.cooldown_until and now < group.cooldown_until:
        raise Declined(f"cooling down until {group.cooldown_until:%Y-%m-%d %H:%M:%S} UTC")
    adjustment, working = _signalled(graph, command, group)
    working = size if is_busy else working
    after = size_after_signal(adjustment, working, low, size, high)
    return Scaling(group.id, working, after, adjustment.cooldown)


def bounds(graph: Graph, group: ResourceRecord) -> tuple[int, int]:
    """Return the least and greatest size now, given its schedules and its protected members."""
    assert group.sizing is not None
    low, high = scheduled_bounds(group.sizing, group.as_group.assessment.window)
    protected = count_protected(graph, graph.stacks[group.physical_id])
    return max(low, protected), max(high, protected)


def scheduled_bounds(sizing: Sizing, window: Window | None) -> tuple[int, int]:
    low, high = (window.min, window.max) if window else (sizing.min, sizing.max)
    return clamp(low, sizing.min, sizing.max), clamp(high, sizing.min, sizing.max)


def _without(graph: Graph, group: ResourceRecord, name: str) -> int:
    """Return the size after a named member's removal. At the minimum, a new one takes its place."""
    assert group.sizing is not None
    if not (rows := graph.named(group.physical_id, name)):
        raise Declined(f"the group no longer has the member {name}")
    is_counted = rows[0].role == Role.CURRENT and not rows[0].as_member.canary_of
    low, _ = scheduled_bounds(group.sizing, group.as_group.assessment.window)
    return max(low, group.sizing.size - is_counted)


def count_after_signal(
    graph: Graph, signal: CommandRecord, group: ResourceRecord
) -> tuple[int, int]:
    """Return how many members work now, and the size that the signal would make of that."""
    adjustment, _ = _signalled(graph, signal, group)
    working = sum(it.counts for it in members_of(graph, graph.stacks[group.physical_id]))
    return working, clamp(adjustment.wanted_size(working), *bounds(graph, group))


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
