"""How a resource's definition differs from its row, and which differences can take effect."""

from collections.abc import Collection
from typing import Any

from orchestrator.engine.eval.frame import Desired
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.identities import as_seen_by
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import is_known, leaves, reveal, same, select
from orchestrator.resources.meaning import canonical_fields, means_the_same
from orchestrator.resources.schema import Integer
from orchestrator.status import Action

_SMALLEST = "smallest"


def differing_properties(desired: Desired, row: ResourceRecord) -> set[str]:
    """Those whose new value is known, and means something else."""
    schema, old, new = desired.type.properties, row.properties, desired.properties

    def differs(name: str) -> bool:
        spec = schema.get(name)
        before = old.get(name, spec and spec.default)  # a later release may add a default
        if same(before, new.get(name)):
            return False
        if spec is None:
            return True
        shown, identify = row.attributes.get("show"), as_seen_by(row, desired.identify)
        return not means_the_same(spec, reveal(before), reveal(new.get(name)), shown, identify)

    return {name for name in {*old, *new} if is_known(new.get(name)) and differs(name)}


def must_go_first(old: ResourceRecord, desired: Desired) -> bool:
    """Whether the cloud cannot hold the old object and its replacement together."""
    both = reveal([old.properties, desired.properties])
    if old.type is not desired.type or desired.external_id or not is_known(both):
        return False
    schema, identify = old.type.properties, as_seen_by(old, desired.identify)
    return old.type.goes_first(*(it | canonical_fields(schema, it, identify) for it in both))


def outgrown(desired: Desired, row: ResourceRecord, names: Collection[str]) -> dict[str, int]:
    """Of these properties, those that would have to shrink and cannot, each with its real value."""
    found = {}
    for name in names:
        if isinstance(spec := desired.type.properties.get(name), Integer) and spec.only_grows:
            actual = reveal(select(row.attributes, ["show", *spec.shown_as]))
            new = reveal(desired.properties.get(name))
            if isinstance(actual, int) and isinstance(new, int) and new < actual:
                found[name] = actual
    return found


def smallest_values(row: ResourceRecord) -> dict[str, Any]:
    """For each property that only grows, the least that a template has given this row."""
    schema, noted = row.type.properties, reveal(row.attributes.get(_SMALLEST, {}))
    return {
        name: min(value, noted.get(name, value))
        for name, value in reveal(row.properties).items()
        if isinstance(spec := schema.get(name), Integer) and spec.only_grows
    }


def note_smallest_values(row: ResourceRecord) -> None:
    if smallest := smallest_values(row):
        row.attributes = row.attributes | {_SMALLEST: smallest}


def follows_a_repair(name: str, desired: Desired, row: ResourceRecord, graph: Graph) -> bool:
    """Whether the property changes only because an object that it names is replaced as broken."""

    def rows_in(value: Any) -> list[ResourceRecord]:
        texts = (it for it in leaves(reveal(value)) if isinstance(it, str))
        return [graph.in_cloud[it] for it in texts if it in graph.in_cloud]

    new = desired.properties.get(name)
    named = rows_in(row.properties.get(name))
    is_broken = (it.is_lost or (it.has_failed and it.action == Action.CHECK) for it in named)
    return any(is_broken) and (not is_known(new) or bool(rows_in(new)))
