"""A server's attributes hold its ports' addresses, so they go out of date when a port changes."""

from collections.abc import Collection, Iterator

from orchestrator.language.values import leaves, reveal

from .graph import Graph
from .records import ResourceRecord


def reflected_by(
    row: ResourceRecord, graph: Graph
) -> Iterator[tuple[ResourceRecord, Collection[str]]]:
    """The other rows whose details are among this row's attributes, with those properties."""
    reflects = row.type.reflects
    for text in leaves(reveal(row.properties)) if reflects else ():
        other = graph.in_cloud.get(text) if isinstance(text, str) else None
        if other and other.type.findable_as in reflects:
            yield other, reflects[other.type.findable_as]


def is_out_of_date(row: ResourceRecord, graph: Graph, running_command: int = 0) -> bool:
    """A command that rolls back changes a row twice, so its own changes always count."""
    last_read = max(row.command, row.provenance.get("refreshed_by", 0))
    changes = (
        other.provenance.get("changed_by", {}).get(name, 0)
        for other, names in reflected_by(row, graph)
        for name in names
    )
    return any(it > last_read or it == running_command > 0 for it in changes)
