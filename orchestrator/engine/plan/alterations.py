"""Finds the resources whose attributes an update changes by way of a link to them.

A floating IP's association changes its server's `networks`, for example. A resource that reads
those after the association must see the new value in the same update.
"""

from collections.abc import Iterator, Sequence

from orchestrator.datatypes.change_sets import Verb
from orchestrator.engine.state.graph import Graph
from orchestrator.language.values import texts_in
from orchestrator.resources.contract.protocols import AltersOthers

from .plans import Plan, Planned


def altered_and_read(plan: Plan) -> set[str]:
    """Return the ids of rows that a link alters, where some resource depends on both."""
    return set(_in_stack(plan.outline, plan.graph))


def _in_stack(outline: Sequence[Planned], graph: Graph) -> Iterator[str]:
    by_name = {it.names[0]: it for it in outline}
    for reader in outline:
        yield from _in_stack(reader.inside, graph)
        needed = [by_name[name] for name in reader.needs if name in by_name]
        touched = {it for link in needed for it in _objects_altered_by(link)}
        for other in needed if touched else ():
            if (row := other.decision.kept) and other.decision.verb is Verb.KEEP:
                parts = (row, *filter(None, map(graph.resources.get, row.uses)))
                is_touched = row.physical_id in touched or (
                    row.type.is_server and any(it.physical_id in touched for it in parts)
                )
                if is_touched:
                    yield row.id


def _objects_altered_by(link: Planned) -> set[str]:
    """Return every string in a changing link's old and new properties, as a possible id.

    The exact ids, from `AltersOthers.altered_ids`, are known only once the link has been applied.
    """
    kind, old = link.desired.type, link.decision.row
    if link.decision.verb is Verb.KEEP or not isinstance(kind, AltersOthers):
        return set()
    return set(texts_in([link.desired.properties, old and old.properties]))
