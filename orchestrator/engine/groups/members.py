"""Describes the members of a stored group to the controller."""

from collections.abc import Iterator

from orchestrator.datatypes.observed import CloudStatus
from orchestrator.datatypes.stages import Stage
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.provenance import StableDefinition
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.resources.nesting import NestedType
from orchestrator.status import Role

from .controller import Health, Member, removal_order


def members_of(graph: Graph, stack: StackRecord) -> list[Member]:
    """Describe a group's members, except those whose delete has begun."""
    rows = (graph.current(stack.id, name) for name in graph.names(stack))
    return [describe(graph, row) for row in rows if row.role != Role.RETIRED or row.exists]


def names_to_keep(graph: Graph, stack: StackRecord) -> list[str]:
    """The members' names, with the one most worth keeping first."""
    return [member.name for member in reversed(removal_order(members_of(graph, stack)))]


def count_working(graph: Graph, stack: StackRecord, size: int) -> int:
    """Count the members that a signal adjusts from. A healthy group skips the per-member check."""
    if stack.health.keys() <= {"complete"}:
        return min(size, len(graph.names(stack)))
    return min(size, sum(member.counts for member in members_of(graph, stack)))


def describe(graph: Graph, row: ResourceRecord) -> Member:
    group = graph.owner(graph.stacks[row.stack_id])
    stable = group.provenance.get("stable") if group else None
    is_stable = stable is None or row.revision <= stable["revision"]
    return Member(row.name, _health(graph, row), row.role == Role.RETIRED, is_stable, row.position)


def _health(graph: Graph, row: ResourceRecord) -> Health:
    """Judge a member by its servers, or by all its parts if it has no server."""
    parts = list(_parts(graph, row))
    vital = [it for it in parts if it.type.is_server] or parts
    is_unfinished = row.stage == Stage.PARTIAL and not row.is_busy
    if not row.exists or is_unfinished or not (row.is_busy or _all_exist(vital)):
        return Health.NEVER_BUILT
    if any(it.is_gone for it in vital):
        return Health.ABSENT
    if any(it.is_lost for it in vital):
        return Health.LOST
    if any(it.tainted or it.may_be_released for it in parts):
        return Health.UNHEALTHY
    if any(it.is_broken and it.type.is_server for it in parts):
        return Health.IN_ERROR
    if any(
        it.suspended or (it.observed and it.observed.status is CloudStatus.STOPPED) for it in vital
    ):
        return Health.STOPPED
    is_whole = all(it.exists and not (it.unapplied or it.is_broken) for it in parts)
    return Health.WORKING if is_whole else Health.DEGRADED


def _all_exist(rows: list[ResourceRecord]) -> bool:
    return all(it.exists for it in rows)


def _parts(graph: Graph, row: ResourceRecord) -> Iterator[ResourceRecord]:
    """The member's own row, and the rows in use inside it at any depth."""
    yield row
    if stack := graph.nested(row):
        for inner in graph.rows(stack):
            if inner.role == Role.CURRENT:
                yield from _parts(graph, inner)


def note_stable_definition(group: ResourceRecord, members: StackRecord) -> None:
    """Record the group's member definition as stable. Call it once all members have it."""
    if isinstance(kind := group.type, NestedType) and kind.member_properties:
        given = {
            it: group.properties[it] for it in kind.member_properties if it in group.properties
        }
        group.provenance["stable"] = StableDefinition(
            revision=group.revision, file=members.file, properties=given, uses=group.uses
        )
