"""Finds stale attributes. For example, a server's addresses go stale when its port changes."""

from collections.abc import Collection, Iterator

from orchestrator.language.values import texts_in

from .graph import Graph
from .records import ResourceRecord


def reflected_by(
    row: ResourceRecord, graph: Graph
) -> Iterator[tuple[ResourceRecord, Collection[str]]]:
    """Yield each row whose properties show in this row's attributes, with those properties."""
    reflects = row.type.reflects
    for text in texts_in(row.properties) if reflects else ():
        other = graph.in_cloud.get(text)
        if other and other.type.findable_as in reflects:
            yield other, reflects[other.type.findable_as]


def is_out_of_date(row: ResourceRecord, graph: Graph, running_command: int = 0) -> bool:
    """Whether a reflected property has changed since the row's attributes were read.

    Changes by `running_command` always count, since a rollback changes a row twice under one
    command id.
    """
    last_read = max(row.command, row.provenance.get("refreshed_by", 0))
    changes = (
        other.provenance.get("changed_by", {}).get(name, 0)
        for other, names in reflected_by(row, graph)
        for name in names
    )
    return any(it > last_read or it == running_command > 0 for it in changes)
