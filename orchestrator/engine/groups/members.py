"""Describes the members of a stored group to the controller."""

from collections.abc import Iterator

from orchestrator.datatypes.observed import CloudStatus
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Role
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.provenance import StableDefinition
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.resources.nesting import NestedType

from .controller import Health, Member, removal_order


def member_rows(graph: Graph, stack: StackRecord) -> list[ResourceRecord]:
    """Return the rows of a group's members, except those whose delete has begun."""
    rows = (graph.current(stack.id, name) for name in graph.names(stack))
    return [row for row in rows if row.role != Role.RETIRED or row.exists]


def members_of(graph: Graph, stack: StackRecord) -> list[Member]:
    return [_describe(graph, row) for row in member_rows(graph, stack)]


def names_to_keep(graph: Graph, stack: StackRecord) -> list[str]:
    """The members' names, with the one most worth keeping first."""
    return [member.name for member in reversed(removal_order(members_of(graph, stack)))]


def count_working(graph: Graph, stack: StackRecord, size: int) -> int:
    """Count the members that a signal adjusts from. A healthy group skips the per-member check."""
    if stack.health.keys() <= {"complete"}:
        return min(size, len(graph.names(stack)))
    return min(size, sum(member.counts for member in members_of(graph, stack)))


def count_serving(graph: Graph, stack: StackRecord) -> int:
    """Count the members that do what their stack wants: they run, or it has suspended them."""
    if stack.health.keys() <= {"complete", "suspended"}:
        return len(graph.names(stack))

    def serves(row: ResourceRecord) -> bool:
        health = _health(graph, row)
        if health is Health.STOPPED:
            return any(it.suspended for it in _parts(graph, row))
        return health is Health.UNHEALTHY or health >= Health.DEGRADED

    return sum(not it.was_never_finished and serves(it) for it in member_rows(graph, stack))


def desired_size(graph: Graph, group: ResourceRecord) -> int:
    if group.sizing:
        return group.sizing.size
    return sum(it.role == Role.CURRENT for it in graph.rows(graph.stacks[group.physical_id]))


def _describe(graph: Graph, row: ResourceRecord) -> Member:
    group = graph.owner(graph.stacks[row.stack_id])
    stable = group.provenance.get("stable") if group else None
    is_stable = stable is None or row.revision <= stable["revision"]
    return Member(
        row.name,
        _health(graph, row),
        is_leaving=row.role == Role.RETIRED,
        is_stable=is_stable,
        position=row.position,
        is_busy=row.is_busy or row.role == Role.INCOMING,
        has_lost_part=graph.has_lost(row),
    )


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
    is_whole = not any(it.has_failed or it.is_broken for it in parts)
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
