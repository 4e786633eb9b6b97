"""Describes a root stack's scaling groups to the autoscaler, which then needs no more rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median

from orchestrator.datatypes.groups import Assessment
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Action, State
from orchestrator.engine.groups.controller import Health, Member
from orchestrator.engine.groups.members import (
    count_protected,
    holds_data,
    known_as,
    members_of,
    parts_of,
    ready_since,
)
from orchestrator.engine.groups.rules import rules_of
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.resources.base import Properties
from orchestrator.resources.hearth.health import HealthRule
from orchestrator.resources.hearth.schedule import ScheduleRule
from orchestrator.resources.hearth.target import TargetRule

from .sizing import Group

USUAL_BOOT_SECONDS = 120
"""Assumed while the group has no server whose build Hearth has timed."""


@dataclass(frozen=True)
class MemberSnapshot:
    name: str
    known_as: Collection[str]
    running_since: datetime | None
    """None while it is being built or changed, or is stopped or lost."""
    servers: Sequence[str] = ()
    """The row ids of its servers."""
    would_lose_data: bool = False
    is_busy: bool = False
    """Hearth is changing it or has suspended it, so it is not expected to answer."""
    is_lost: bool = False
    is_marked: bool = False
    is_protected: bool = False


@dataclass(frozen=True)
class GroupSnapshot:
    row_id: str
    path: str
    region: str
    sizing: Group
    health_rules: Sequence[HealthRule]
    members: Sequence[MemberSnapshot]
    """Those that were built and are not leaving."""
    has_unbuilt: bool
    """Whether it lacks members that no command is building."""
    needs_cleanup: bool
    """Whether a failed command left a member drained, or one that was to go."""
    assessment: Assessment
    rule_properties: Sequence[Properties]
    """With their secrets still marked, to keep those out of what the autoscaler says."""


def snapshots(graph: Graph, interval: timedelta) -> dict[str, GroupSnapshot]:
    """Describe each group that has rules, or had them lately, by its physical id."""
    owners = (graph.owner(it) for it in graph.stacks.values() if not it.has_template)
    groups = (it for it in owners if it and it.sizing and it.exists)
    return {
        it.physical_id: snapshot_of(graph, it, interval)
        for it in groups
        if graph.rules(it) or it.as_group.assessment != Assessment() or _is_held(it)
    }


def _is_held(group: ResourceRecord) -> bool:
    return group.sizing is not None and group.sizing.unscheduled is not None


def snapshot_of(graph: Graph, group: ResourceRecord, interval: timedelta) -> GroupSnapshot:
    assert group.sizing is not None
    stack, sizing = graph.stacks[group.physical_id], group.sizing
    members = [it for it in members_of(graph, stack) if not (it.is_leaving or it.must_go)]
    built = [it for it in members if it.health > Health.NEVER_BUILT or it.is_busy]
    return GroupSnapshot(
        group.id,
        graph.path(group),
        graph.region(group),
        Group(
            sizing.min,
            sizing.max,
            sizing.size,
            _boot_seconds(graph, group),
            rules_of(graph, group, TargetRule),
            rules_of(graph, group, ScheduleRule),
            sizing.unscheduled,
            count_protected(graph, stack),
            interval.total_seconds(),
        ),
        rules_of(graph, group, HealthRule),
        [_member(graph, graph.current(stack.id, it.name), it) for it in built],
        has_unbuilt=len(built) < sizing.size and not group.is_busy,
        needs_cleanup=not group.is_busy and _needs_cleanup(graph, stack, built),
        assessment=group.as_group.assessment,
        rule_properties=[it.properties for it in graph.rules(group)],
    )


def _needs_cleanup(graph: Graph, stack: StackRecord, built: Sequence[Member]) -> bool:
    if any(it.stage == Stage.DELETE_FAILED or it.as_member.is_named for it in graph.rows(stack)):
        return True
    running = (graph.current(stack.id, it.name) for it in built if it.health >= Health.DEGRADED)
    return any(part.drained_at for it in running for part in parts_of(graph, it))


def _member(graph: Graph, row: ResourceRecord, member: Member) -> MemberSnapshot:
    parts = list(parts_of(graph, row))
    servers = [it for it in parts if it.type.is_server]
    is_running = member.health in (Health.UNHEALTHY, Health.DEGRADED, Health.WORKING)
    return MemberSnapshot(
        member.name,
        known_as(graph, row),
        ready_since(graph, row) if is_running else None,
        servers=[it.id for it in servers],
        # A replacement gets the stable definition, which may lack the member's volume.
        would_lose_data=any(it.is_irreplaceable and not it.is_gone for it in servers)
        or (not member.is_stable and holds_data(graph, row)),
        is_busy=member.is_busy or any(it.suspended for it in parts),
        is_lost=member.health in (Health.ABSENT, Health.LOST),
        is_marked=any(it.tainted for it in parts),
        is_protected=member.is_protected,
    )


def _boot_seconds(graph: Graph, group: ResourceRecord) -> float:
    servers = (it for it in graph.below(graph.stacks[group.physical_id]) if it.type.is_server)
    times = [
        (it.finished_at - it.started_at).total_seconds()
        for it in servers
        if (it.action, it.state) == (Action.CREATE, State.COMPLETE)
        if it.started_at and it.finished_at
    ]
    return median(times) if times else USUAL_BOOT_SECONDS
