"""Finds the protection that forbids destroying a row. Admission, plans and the guard all ask here.

Protection covers a resource and what is inside it. It stops at a group, which must be able to shed
members. A member can have protection of its own.
"""

from collections.abc import Iterator

from orchestrator.datatypes.status import Protection

from .graph import Graph
from .records import ResourceRecord


def protected_rows(graph: Graph) -> list[ResourceRecord]:
    return [it for it in graph.resources.values() if it.protection]


def protector(
    graph: Graph, row: ResourceRecord, *, erases: bool = False, made_after: int | None = None
) -> ResourceRecord | None:
    """Return the protected row that forbids destroying this one and its contents, if any does.

    Unless the object is only erased, that includes what the cloud would delete along with it.
    A canary, and what was made after the revision `made_after`, is still on trial. It is protected
    only if a person has protected that very row.
    """
    parts = graph.with_contents(row)
    along = [] if erases else [it for part in parts for it in graph.deleted_along_with(part)]
    for part in filter(_has_an_object, [*parts, *along]):
        is_new = made_after is not None and part.provenance.get("made_in", 0) > made_after
        if is_new or any(it.as_member.canary_of for it in graph.lineage(part)):
            if part.protection & Protection.BY_HAND:
                return part
        elif found := next((it for it in _up_to_a_group(graph, part) if it.protection), None):
            return found
    return None


def how_to_lift(graph: Graph, row: ResourceRecord) -> str:
    """Say that the row is protected, and how to change that."""
    if row.protection & Protection.BY_HAND:
        return f"'{graph.path(row)}' is protected. Lift its protection first."
    advice = "Take 'delete' out of its restricted_actions first, in an update of its own."
    return f"'{graph.path(row)}' is protected: delete is restricted for resource. {advice}"


def _has_an_object(row: ResourceRecord) -> bool:
    return not (row.is_unstarted or row.is_gone or (row.was_never_finished and not row.is_nested))


def _up_to_a_group(graph: Graph, row: ResourceRecord) -> Iterator[ResourceRecord]:
    for each in graph.lineage(row):
        yield each
        if not graph.stacks[each.stack_id].has_template:
            return
