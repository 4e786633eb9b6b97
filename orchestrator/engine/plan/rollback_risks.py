"""Adds to a plan what a rollback might delete, beyond what the update itself would."""

from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import reveal
from orchestrator.resources.scaling import ScalingGroup

from .plans import Change, Plan


def list_risks_of_rollback(graph: Graph, plan: Plan) -> None:
    listed, because = plan.destroys, "if the update is rolled back: a failed one touched it"
    for row in graph.resources.values():
        if _is_at_risk(row, graph.root.good_revision) and row.id not in listed:
            plan.changes.append(Change.deletion(graph.path(row), row, because, certain=False))
    plan.changes.extend(_lost_to_spares(graph, plan))


def _is_at_risk(row: ResourceRecord, good: int) -> bool:
    """Whether rolling back to `good` may destroy the row's object or its data.

    An older object that a failed update changed in place is safe, unless that property erases data.
    """
    if row.is_nested or row.revision <= good:
        return False
    erasing = {name for name, it in row.type.properties.items() if it.erases}
    erasing |= row.type.erases_data(reveal(row.properties))
    is_older = row.provenance.get("made_in", row.revision) <= good
    return not (is_older and erasing.isdisjoint(row.provenance.get("changed_by", ())))


def _lost_to_spares(graph: Graph, plan: Plan) -> list[Change]:
    """List the members that spares might replace in a rollback.

    A rollback uses the earlier rolling update policy, which may need spares even if the new one
    does not.
    """
    listed, lost = plan.destroys, []
    changing = (graph.resources.get(it.resource_id) for it in plan.changes)
    touched = {it.id for row in changing if row for it in graph.lineage(row)}
    for group in graph.resources.values():
        if isinstance(group.type, ScalingGroup) and (members := graph.nested(group)):
            policy = group.type.rolling(group.properties, group.update_policy)
            is_unknown = group.revision > graph.root.good_revision  # a failed update overwrote it
            if is_unknown or (policy and policy.min_in_service):
                for member in (it for it in graph.rows(members) if it.id in touched):
                    nested = graph.nested(member)
                    lost += [member, *(graph.below(nested) if nested else ())]
    because = "if the update is rolled back, and a spare takes its place"
    rows = (it for it in dict.fromkeys(lost) if it.id not in listed)
    return [Change.deletion(graph.path(it), it, because, certain=False) for it in rows]
