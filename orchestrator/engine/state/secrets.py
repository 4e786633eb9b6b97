"""Finds the secrets to mask in a cloud's or guest's message about a resource."""

from collections.abc import Iterator
from typing import Any

from orchestrator.language.values import Marked, leaves, marks_in, secret, select
from orchestrator.resources.webhooks import WEBHOOK_KEY, SignalReceiver

from .graph import Graph
from .records import ResourceRecord


def quotable(graph: Graph, row: ResourceRecord) -> list[Any]:
    """Return the values whose secrets a message about the row might quote.

    Those are its properties, and the secret parameters and sibling attributes of every enclosing
    stack.
    """
    near = list(_yielded(graph, row))
    for each in graph.lineage(row):
        stack = graph.stacks[each.stack_id]
        near += stack.parameters.values()
        if stack.has_template:  # a group's members cannot refer to each other
            near += (it for other in graph.rows(stack) for it in _yielded(graph, other))
    hidden = [it.value for it in marks_in(near)]
    words = [it for it in leaves(hidden) if not _is_common(it)]
    return [row.properties, row.secret_id, *map(secret, words)]


def _is_common(value: Any) -> bool:
    """Whether a value is too common to mask. Masking every `true` or 2 would reveal it."""
    return isinstance(value, bool) or (isinstance(value, int) and abs(value) < 100)


def _yielded(graph: Graph, row: ResourceRecord) -> Iterator[Any]:
    if nested := graph.nested(row):
        yield from nested.outputs.values()
    elif isinstance(row.type, SignalReceiver):  # its other attributes are guests' whole messages
        yield select(row.attributes, [WEBHOOK_KEY])
    else:
        yield from (it for it in row.attributes.values() if isinstance(it, Marked))
