"""Which parameters an update changes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from orchestrator.engine.state.graph import Graph
from orchestrator.language.limits import Limits
from orchestrator.language.redaction import without_hidden_values
from orchestrator.language.values import MASK, is_known, is_secret, map_leaves, same

from .plans import Plan, Planned
from .withholding import shown_of_parameter


@dataclass(frozen=True)
class ParameterChange:
    """A changed parameter. Secrets are masked, and None means that one side lacks it."""

    name: str
    old: Any
    new: Any
    hidden: bool = False
    template: str = ""
    """The child template whose default changes. Empty for the main template."""


def parameter_changes(plan: Plan, limits: Limits) -> list[ParameterChange]:
    """List the changed parameters and child template defaults.

    Empty for a create. A value that a parent passes to a child shows as a changed property instead.
    """
    root = plan.graph.root
    if plan.root is None or not root.revision:
        return []
    changes = [
        *_compare(root.parameters, plan.root.parameters, "", limits),
        *_of_children(plan.outline, plan.graph, limits),
    ]
    if plan.graph.withholds_secrets:
        changes = [replace(it, old=shown_of_parameter(it.old)) for it in changes]
    return list({repr(it): it for it in changes}.values())  # a group's members are alike


def _of_children(
    outline: Sequence[Planned], graph: Graph, limits: Limits
) -> Iterator[ParameterChange]:
    for planned in outline:
        row, blueprint = planned.decision.kept, planned.blueprint
        if row and blueprint and blueprint.template and (stack := graph.nested(row)):
            both = (row.properties, planned.desired.properties)
            passed = {name for values in both for name in values if values[name] is not None}
            shared = (it for it in blueprint.parameters if it in stack.parameters)
            new = {name: blueprint.parameters[name] for name in shared if name not in passed}
            old = {name: stack.parameters[name] for name in new}
            yield from _compare(old, new, blueprint.where.file, limits)
        yield from _of_children(planned.inside, graph, limits)


def _compare(
    old: Mapping[str, Any], new: Mapping[str, Any], template: str, limits: Limits
) -> Iterator[ParameterChange]:
    def safe(leaf: Any) -> Any:
        return without_hidden_values(leaf, limits) if isinstance(leaf, str) else leaf

    for name in {**new, **old}:
        values = [old.get(name), new.get(name)]
        if is_known(values) and not same(*values):
            hidden = is_secret(values)
            before, after = (
                MASK if hidden and it is not None else map_leaves(it, safe) for it in values
            )
            yield ParameterChange(name, before, after, hidden, template)
