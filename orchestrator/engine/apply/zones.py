"""Goes round a zone that has no room: marks it as full, and lets the command try again."""

from datetime import timedelta

from orchestrator.datatypes import events
from orchestrator.datatypes.observed import CloudStatus
from orchestrator.datatypes.status import Role
from orchestrator.engine.groups.members import holds_data, stable_properties
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.nesting import NestedType

from .operations.operation import Operation

AVOIDED_FOR = timedelta(minutes=10)


def avoid_full_zones(op: Operation) -> bool:
    """After a failure, return whether the command should run again, with other zones.

    That is so if all that failed were new servers that the cloud put in error, in members that can
    move to a zone which is not known to be full.
    """
    graph, journal, now = op.graph, op.journal, op.now()
    own = [it for it in graph.resources.values() if op.owns(it)]
    causes = [it for it in own if it.has_failed and not it.is_secondary_failure]
    stranded = [found for it in causes if (found := _movable_member(op, it))]
    if op.command.is_cancel or not causes or len(stranded) < len(causes):
        return False
    full = dict.fromkeys((group, member.as_member.zone) for group, member in stranded)
    for group, zone in full:
        journal.set_group_state(
            group, full_zones=group.as_group.full_zones | {zone: now + AVOIDED_FOR}
        )
    if any(_zones(op, group) <= group.as_group.zones_to_avoid(now) for group, _ in full):
        return False
    for group, zone in full:
        journal.remark(group, events.ZoneFull(zone))
    for row in own:
        if (nested := graph.nested(row)) is None:
            if row.has_failed:  # or the next run would take it as done
                row.command = 0
                journal.save(row)
        elif row.has_failed or any(it.role == Role.RETIRED for it in graph.below(nested)):
            op.begin(row, row.action)
    return True


def _movable_member(
    op: Operation, row: ResourceRecord
) -> tuple[ResourceRecord, ResourceRecord] | None:
    """If the row is a server that could not be placed, return its group and its member."""
    is_in_error = row.observed is not None and row.observed.status is CloudStatus.ERROR
    if not (row.type.is_server and row.was_never_finished and is_in_error):
        return None
    if (found := op.graph.group_and_member(row)) is None:
        return None
    member = op.graph.current(found[1].stack_id, found[1].name)
    marked_until = found[0].as_group.full_zones.get(member.as_member.zone)
    if (
        marked_until
        and row.created_at
        and marked_until - AVOIDED_FOR < row.created_at < marked_until
    ):
        return None  # it stayed in a zone that was known to be full, and would again
    may_move = member.was_never_finished or op.command.scaling is not None
    return (
        found if member.as_member.zone and may_move and not holds_data(op.graph, member) else None
    )


def _zones(op: Operation, group: ResourceRecord) -> set[str]:
    assert isinstance(group.type, NestedType)
    return set(
        group.type.zones(stable_properties(group) if op.command.scaling else group.properties)
    )
