"""Whether a signal or a resize may change a group's size now, and to what."""

from dataclasses import dataclass
from datetime import datetime

from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import CommandRecord, ResourceRecord
from orchestrator.resources.scaling import ScalingPolicy
from orchestrator.status import Kind, Role

from .controller import Declined, size_after_signal
from .members import count_working


@dataclass(frozen=True)
class Scaling:
    group: ResourceRecord
    before: int
    after: int
    cooldown: float | None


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
    if command.kind is Kind.RESIZE:
        if not low <= (wanted := command.arguments["size"]) <= high:
            raise Declined(f"{wanted} is now outside the group's bounds, {low} to {high}")
        return Scaling(group, size, wanted, cooldown=None)
    if group.cooldown_until and now < group.cooldown_until:
        raise Declined(f"cooling down until {group.cooldown_until:%Y-%m-%d %H:%M:%S} UTC")
    policy = graph.resources[command.resource_id]
    assert isinstance(policy.type, ScalingPolicy)
    adjustment = policy.type.adjustment(policy.properties)
    working = count_working(graph, graph.stacks[group.physical_id], size)
    after = size_after_signal(adjustment, working, low, size, high)
    return Scaling(group, working, after, adjustment.cooldown)
