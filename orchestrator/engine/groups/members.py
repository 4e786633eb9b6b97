"""Describes the members of a stored group to the controller."""

import string
from collections.abc import Iterator
from datetime import datetime
from random import Random

from orchestrator.datatypes.groups import Assessment, MemberState
from orchestrator.datatypes.observed import CloudStatus
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Action, Role, State
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.protection import protected_rows, protector
from orchestrator.engine.state.provenance import StableDefinition
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.language.values import reveal
from orchestrator.resources.base import Properties
from orchestrator.resources.contract.protocols import Backend, RunsApplication
from orchestrator.resources.nesting import NestedType

from .controller import Health, Member, removal_order

_NAME_LETTERS, _NAME_LENGTH = string.ascii_lowercase + "234567", 12


def member_rows(graph: Graph, stack: StackRecord) -> list[ResourceRecord]:
    """Return the rows of a group's members, except those whose delete has begun."""
    rows = (graph.current(stack.id, name) for name in graph.names(stack))
    return [row for row in rows if row.role != Role.RETIRED or row.exists]


def new_member_name(random: Random) -> str:
    return "".join(random.choices(_NAME_LETTERS, k=_NAME_LENGTH))


def members_of(graph: Graph, stack: StackRecord, command: int | None = None) -> list[Member]:
    """`command` is the id of the update that asks, if one does."""
    return [_describe(graph, row, command) for row in member_rows(graph, stack)]


def names_to_keep(graph: Graph, stack: StackRecord) -> list[str]:
    """The members' names, with the one most worth keeping first, but those that must go."""
    members = (it for it in members_of(graph, stack) if not it.must_go)
    return [member.name for member in reversed(removal_order(members))]


def count_working(graph: Graph, stack: StackRecord, size: int) -> int:
    """Count the members that a signal adjusts from. A healthy group skips the per-member check."""
    if stack.health.keys() <= {"complete"}:
        return min(size, len(graph.names(stack)))
    return min(size, sum(member.counts for member in members_of(graph, stack)))


def count_serving(graph: Graph, stack: StackRecord) -> int:
    """Count the members that do what their stack wants: they run, or it has suspended them."""
    root = graph.root  # what a failed resume leaves suspended is no longer meant to be
    is_intended = root.action in (Action.SUSPEND, Action.ADOPT) or root.state == State.IN_PROGRESS
    is_well = stack.health.keys() <= ({"complete", "suspended"} if is_intended else {"complete"})
    if is_well and not any(it.accepted for it in graph.below(stack)):  # it may be an accepted stop
        return len(graph.names(stack))

    def serves(row: ResourceRecord) -> bool:
        health = _health(graph, row)
        if health is Health.STOPPED:
            return is_intended and any(it.suspended for it in parts_of(graph, row))
        return health is Health.UNHEALTHY or health >= Health.DEGRADED

    return sum(not it.was_never_finished and serves(it) for it in member_rows(graph, stack))


def desired_size(graph: Graph, group: ResourceRecord) -> int:
    if group.sizing:
        return group.sizing.size
    return sum(it.role == Role.CURRENT for it in graph.rows(graph.stacks[group.physical_id]))


def count_protected(graph: Graph, stack: StackRecord) -> int:
    """Count the members that are protected from scale-in, or have a protected part."""
    rows = graph.rows(stack)
    if protected_rows(graph):
        kept = [it for it in rows if it.as_member.is_protected or _has_protected_part(graph, it)]
    else:
        kept = [it for it in rows if it.member_state and it.member_state.is_protected]
    return len({it.name for it in kept if not _why_it_must_go(it.as_member)})


def _has_protected_part(graph: Graph, member: ResourceRecord) -> bool:
    parts = parts_of(graph, member)
    return any(it.protection for it in parts) and protector(graph, member) is not None


def _describe(graph: Graph, row: ResourceRecord, command: int | None) -> Member:
    group = graph.owner(graph.stacks[row.stack_id])
    stable = group.provenance.get("stable") if group else None
    is_stable = stable is None or row.revision <= stable["revision"]
    state, assessment = row.as_member, group.as_group.assessment if group else Assessment()
    return Member(
        row.name,
        _health(graph, row),
        is_leaving=row.role == Role.RETIRED,
        is_stable=is_stable,
        position=row.position,
        is_busy=row.is_busy or row.role == Role.INCOMING,
        has_lost_part=graph.has_lost(row),
        is_new=row.was_never_finished or row.name in assessment.starting,
        zone=state.zone,
        holds_data=bool(state.zone) and holds_data(graph, row),
        is_protected=state.is_protected or _has_protected_part(graph, row),
        is_down=row.name in assessment.down,
        is_late=state.added_during == command,
        must_go=_why_it_must_go(state),
    )


def _why_it_must_go(state: MemberState) -> str:
    if state.canary_of:
        return "it is a canary"
    return "someone asked for its removal" if state.is_named else ""


def holds_data(graph: Graph, member: ResourceRecord) -> bool:
    """Whether the member has served, and has a part that no replacement could bring back."""
    return not member.was_never_finished and any(
        it.is_irreplaceable for it in parts_of(graph, member)
    )


def _health(graph: Graph, row: ResourceRecord) -> Health:
    """Judge a member by its servers, or by all its parts if it has no server."""
    parts = list(parts_of(graph, row))
    vital = [it for it in parts if it.type.is_server] or parts
    if not row.was_never_finished:  # it serves without what a failed update meant to add
        vital = [it for it in vital if not it.was_never_finished] or vital
    is_unfinished = row.stage == Stage.PARTIAL and (
        not row.is_busy or any(it.has_failed for it in vital)
    )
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


def parts_of(graph: Graph, row: ResourceRecord) -> Iterator[ResourceRecord]:
    """The member's own row, and the rows in use inside it at any depth."""
    yield row
    if stack := graph.nested(row):
        for inner in graph.rows(stack):
            if inner.role == Role.CURRENT:
                yield from parts_of(graph, inner)


def note_stable_definition(group: ResourceRecord, members: StackRecord) -> None:
    """Record the group's member definition as stable. Call it once all members have it."""
    if isinstance(kind := group.type, NestedType) and kind.member_properties:
        given = {
            it: group.properties[it] for it in kind.member_properties if it in group.properties
        }
        group.provenance["stable"] = StableDefinition(
            revision=group.revision, file=members.file, properties=given, uses=group.uses
        )


def stable_properties(group: ResourceRecord) -> Properties:
    """Return the group's properties, with its members defined as they were last rolled out."""
    if (stable := group.provenance.get("stable")) is None:
        return group.properties
    assert isinstance(group.type, NestedType)
    defining = group.type.member_properties
    return {k: it for k, it in group.properties.items() if k not in defining} | stable["properties"]


def known_as(graph: Graph, member: ResourceRecord) -> set[str]:
    """Return the names, ids and addresses by which a pool or a metric may refer to a member."""
    names = {member.name}
    for part in parts_of(graph, member):
        if isinstance(part.type, RunsApplication):
            shared = {reveal(part.properties.get("name"))}  # all members have a name that is given
            names |= {*part.type.known_as(reveal(part.attributes))} - shared
        elif isinstance(part.type, Backend) and part.exists:
            names.add(part.type.backend_address(reveal(part.properties)))
    return names


def ready_since(graph: Graph, member: ResourceRecord) -> datetime | None:
    """Return when the last action on its servers and pool entries ended. None if one has not."""
    parts = list(parts_of(graph, member))
    vital = [it for it in parts if it.type.is_server or isinstance(it.type, Backend)] or parts
    ends = [it.finished_at for it in vital if it.finished_at]
    return max(ends) if len(ends) == len(vital) else None
