"""A server's attributes hold its ports' addresses, so they go out of date when a port changes."""

from collections.abc import Iterator

from orchestrator.resources.meaning import references
from orchestrator.status import Action

from .graph import Graph
from .records import ResourceRecord

READ_BY = "read_by_command"
"""The attribute that says which command last read the others for this reason."""


def reflected_by(row: ResourceRecord, graph: Graph) -> Iterator[ResourceRecord]:
    """The rows whose details are among this row's attributes."""
    for reference in references(row.type.properties, row.properties) if row.type.reflects else ():
        if reference.kind in row.type.reflects and (other := graph.in_cloud.get(reference.name)):
            yield other


def is_out_of_date(row: ResourceRecord, graph: Graph, running_command: int = 0) -> bool:
    """A command that rolls back changes a row twice, so its own changes always count."""
    last_read = max(row.command, row.attributes.get(READ_BY, 0))
    changes = (it.command for it in reflected_by(row, graph) if it.action == Action.UPDATE)
    return any(it > last_read or it == running_command > 0 for it in changes)
