"""Finds the resources that an update with no changes modified anyway."""

from collections import defaultdict

from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import reveal


def touched_unasked(before: Graph, after: Graph) -> list[ResourceRecord]:
    """The resources that the update touched unexpectedly, without those that only followed a
    touched dependency.
    """

    def is_touched(row: ResourceRecord) -> bool:
        now = after.resources.get(row.id)
        return not row.is_nested and (now is None or now.command != row.command)

    touched = list(filter(is_touched, before.resources.values()))
    followers = _followers(before, touched)
    return [row for row in touched if row.id not in followers and not _asks_for_it(row)]


def _asks_for_it(row: ResourceRecord) -> bool:
    given = reveal(row.properties)
    return row.type.is_always_replaced or bool(row.type.requires_replace(given, given, ()))


def _followers(graph: Graph, rows: list[ResourceRecord]) -> set[str]:
    """The ids of all resources that depend on these rows, transitively and across nested stacks."""
    users = defaultdict(list)
    for row in graph.resources.values():
        for used in row.uses:
            users[used].append(row)
    found: set[str] = set()
    unexplored = [each for row in rows for each in graph.lineage(row)]
    while unexplored:
        for user in users.pop(unexplored.pop().id, ()):
            inside = graph.below(nested) if (nested := graph.nested(user)) else ()
            found.update(it.id for it in (user, *inside))
            unexplored.append(user)
    return found
