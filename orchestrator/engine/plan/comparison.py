"""How a resource's definition differs from its row, and which differences can take effect."""

from collections.abc import Collection
from typing import Any

from orchestrator.datatypes.status import Action
from orchestrator.engine.eval.frame import Desired
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.identities import as_seen_by
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import is_known, map_leaves, reveal, same, select, texts_in
from orchestrator.resources.base import Properties
from orchestrator.resources.contract.protocols import DeletesBeforeReplace
from orchestrator.resources.meaning import canonical_fields, means_the_same


def differing_properties(desired: Desired, row: ResourceRecord) -> set[str]:
    """Return the properties whose new value is known and differs in meaning from the old."""
    schema, old, new = desired.type.properties, row.properties, desired.properties

    def differs(name: str) -> bool:
        spec = schema.get(name)
        before = old.get(name, spec and spec.default)  # a later release may add a default
        if same(before, new.get(name)):
            return False
        if spec is None:
            return True
        if name in row.provenance.get("written_down", ()) and reveal(new.get(name)) in (None, ""):
            return False
        shown, identify = row.attributes.get("show"), as_seen_by(row, desired.identify)
        return not means_the_same(spec, reveal(before), reveal(new.get(name)), shown, identify)

    return {name for name in {*old, *new} if is_known(new.get(name)) and differs(name)}


def must_go_first(old: ResourceRecord, desired: Desired) -> bool:
    """Whether the cloud cannot hold the old object and its replacement together."""
    if not isinstance(old.type, DeletesBeforeReplace):
        return False
    both = reveal([old.properties, desired.properties])
    if old.type is not desired.type or desired.external_id or not is_known(both):
        return False
    schema, identify = old.type.properties, as_seen_by(old, desired.identify)
    return old.type.delete_before_replace(
        *(it | canonical_fields(schema, it, identify) for it in both)
    )


def outgrown(desired: Desired, row: ResourceRecord, names: Collection[str]) -> dict[str, int]:
    """Return the grow-only properties among `names` that would shrink, with their real values."""
    found = {}
    for name in () if row.is_gone else names:
        if (spec := desired.type.properties.get(name)) and spec.only_grows:
            actual = reveal(select(row.attributes, ["show", *spec.shown_as]))
            new = reveal(desired.properties.get(name))
            if isinstance(actual, int) and isinstance(new, int) and new < actual:
                found[name] = actual
    return found


def note_new_properties(desired: Desired, row: ResourceRecord, changed: Collection[str]) -> None:
    """Update the row's provenance for later comparisons. Call it before setting its properties."""
    smallest, written_down = row.provenance.get("smallest", {}), []
    for name, spec in desired.type.properties.items():
        new = desired.properties.get(name)
        if spec.only_grows and row.is_unstarted:
            smallest |= {name: new} if new is not None else {}
        is_added = row.properties.get(name) in (None, "") and not row.is_unstarted
        was_noted = name in row.provenance.get("written_down", ())
        if spec.shown_as and new and name not in changed and (is_added or was_noted):
            written_down.append(name)
    if smallest:
        row.provenance["smallest"] = smallest
    if written_down or "written_down" in row.provenance:
        row.provenance["written_down"] = written_down


def follows_a_repair(name: str, desired: Desired, row: ResourceRecord, graph: Graph) -> bool:
    """Whether the property changes only because an object that it names was replaced as broken."""
    old, new = reveal([row.properties.get(name), desired.properties.get(name)])
    named = set(texts_in(old))
    if not is_known(new):  # the replacement has yet to be made
        rows = (graph.in_cloud[it] for it in named if it in graph.in_cloud)
        return any(it.is_lost or (it.has_failed and it.action == Action.CHECK) for it in rows)

    def before_the_repair(leaf: Any) -> Any:
        other = graph.in_cloud.get(leaf) if isinstance(leaf, str) else None
        replaced = reveal(other.provenance.get("replaces", [])) if other else ()
        return next((it for it in replaced if it in named), leaf)

    return not same(old, new) and same(old, map_leaves(new, before_the_repair))


def erases_data(row: ResourceRecord, properties: Properties, changed: Collection[str]) -> bool:
    """Whether changing these properties in place erases what the object holds."""
    specs, new = row.type.properties, reveal(properties)
    return any(
        not specs[name].erases_if_lowered or _may_lower(row, name, new.get(name))
        for name in row.type.erases_data(new).intersection(changed)
    )


def _may_lower(row: ResourceRecord, name: str, new: Any) -> bool:
    """Go by what a scan found, if anything, since a scan does not refresh the attributes."""
    stored = reveal(select(row.attributes, ["show", *row.type.properties[name].shown_as]))
    found = [it.difference for it in row.accepted if it.difference]
    found += row.observed.differences if row.observed else ()
    actual = str(next((it.actual for it in found if it.what == name), stored))
    return not (actual.isdecimal() and isinstance(new, int) and new >= int(actual))
