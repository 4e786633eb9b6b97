"""Finds a group's targets, schedules and health rules."""

from typing import TypeVar

from orchestrator.datatypes.status import Role
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import reveal
from orchestrator.resources.hearth.base import ScalingRule
from orchestrator.resources.hearth.target import ScalingTarget

Rule = TypeVar("Rule")


def rules_of(graph: Graph, group: ResourceRecord, kind: type[Rule]) -> list[Rule]:
    """Return the rules of one kind that are in force. Each is named by its path."""
    rows = (it for it in graph.rules(group) if _is_in_use(graph, it) and _is_in_use(graph, group))
    rules = (
        it.type.rule(graph.path(it), reveal(it.properties))
        for it in sorted(rows, key=lambda it: it.position)
        if isinstance(it.type, ScalingRule)
    )
    return [it for it in rules if isinstance(it, kind)]


def has_target(graph: Graph, group: ResourceRecord) -> bool:
    """A target counts until it is deleted, so that an update's run agrees with its plan."""
    return any(isinstance(it.type, ScalingTarget) for it in graph.rules(group))


def _is_in_use(graph: Graph, row: ResourceRecord) -> bool:
    return all(it.role != Role.RETIRED for it in graph.lineage(row))
