"""Explains a plan's changes: which values differ, and which change causes which.

It runs only when a plan is shown, so validating and updating do not pay for it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.language.expressions import calls_in
from orchestrator.language.limits import Limits
from orchestrator.language.redaction import without_hidden_values
from orchestrator.language.values import (
    MASK,
    is_known,
    is_secret,
    is_unknown,
    leaves,
    map_leaves,
    masked,
    same,
    secret,
    taint,
)
from orchestrator.language.versions import FACADE_KEYS
from orchestrator.resources.contract.protocols import DerivesProperties

from .plans import Change, Plan, Planned
from .withholding import shown_of_property

ANY_MEMBER = "*"
_COMPARED = ("type", "properties", "applied_properties", "external_id", "drift", *FACADE_KEYS)


@dataclass(frozen=True)
class Difference:
    """One value that changes. Secrets are masked, and None means that the value is not set."""

    name: str
    """A property, or a path into one, such as networks[0].port."""
    old: Any
    new: Any
    is_unknown: bool = False
    """Whether the new value is known only after apply."""
    forces_replacement: bool = False
    differs: bool = True
    """False for a property that asks for a replacement at every update."""


class Explanation:
    def __init__(self, plan: Plan, limits: Limits) -> None:
        self._plan, self._limits = plan, limits
        self._changes = {it.planned: it for it in plan.changes if it.planned}
        self._causes: dict[Planned, Change] = {}
        self._shapes: dict[Planned, str] = {}
        self._last: tuple[list[Any], list[Difference]] = [], []
        self._trace(plan.outline, "", is_group=False, inherited=None, replaced_above=None)
        # Where secrets are withheld, masking one side because of the other would confirm a guess.
        former = {} if plan.graph.withholds_secrets else plan.graph.root.parameters
        both = (former, plan.root.parameters if plan.root else {})
        hidden = {name for values in both for name in values if is_secret(values[name])}
        self._secrets = [secret(values[name]) for values in both for name in hidden & values.keys()]

    def cause(self, planned: Planned | None) -> Change | None:
        """Return the change that causes this resource's change, if any."""
        return self._causes.get(planned) if planned else None

    def shape(self, change: Change) -> str:
        """Return the change's path, with "*" in place of each group member's name."""
        graph = self._plan.graph
        if change.planned:
            return self._shapes[change.planned]
        if (row := graph.resources.get(change.resource_id)) is None:
            return change.path
        return PATH_SEPARATOR.join(
            it.name if graph.stacks[it.stack_id].has_template else ANY_MEMBER
            for it in reversed(graph.lineage(row))
        )

    def differences(self, planned: Planned) -> list[Difference]:
        """List the values that change. For a new resource, list its non-default properties."""
        desired, row = planned.desired, planned.decision.row
        inputs = [
            *(getattr(it, key, None) for it in (desired, row) for key in _COMPARED),
            planned.decision.forcing,
            planned.decision.changed,
        ]
        if inputs != self._last[0]:  # consecutive members of a group are mostly alike
            self._last = inputs, self._compare(planned)
        return self._last[1]

    def _compare(self, planned: Planned) -> list[Difference]:
        desired, row, forcing = planned.desired, planned.decision.row, planned.decision.forcing
        if desired.external_id is not None:
            return []
        defaults = {name: it.default for name, it in desired.type.properties.items()}
        old, new = defaults | (row.applied_properties if row else {}), desired.properties
        old |= self._plan.graph.takeovers.get(row.id, {}) if row else {}
        pairs = [(name, old.get(name), new.get(name)) for name in {**new, **old}]
        if row is None:
            given = (it for it in pairs if not _equal(it[1], it[2]))
            pairs = [(name, None, value) for name, _, value in given]
        else:
            pairs += [
                (f"resource {it}", getattr(row, it), getattr(desired, it)) for it in FACADE_KEYS
            ]
            counted = {*planned.decision.changed, *forcing}
            if row.type is desired.type:  # drop differences that are only in spelling
                pairs = [it for it in pairs if it[0] in counted or it[0] not in {**new, **old}]
        withholds = self._plan.graph.withholds_secrets
        if withholds and isinstance(desired.type, DerivesProperties):
            # A derived property may come from a config of another stack.
            written = {*desired.type.properties, *(f"resource {it}" for it in FACADE_KEYS)}
            pairs = [it for it in pairs if it[0] in written]
        is_repaired = desired.repair_scope or not planned.decision.kept
        drifted = row.drift.differences if row and row.drift and is_repaired else ()
        found = [
            self._safe(f"{it.what}, as found", it.actual, it.expected)
            for it in drifted
            if it.is_repairable
        ]
        for name, before, after in pairs:
            parts = [self._safe(*it) for it in _unequal_parts(name, before, after)]
            if name in forcing and not parts:
                parts = [replace(self._safe(name, before, after), differs=False)]
            found += [replace(it, forces_replacement=name in forcing) for it in parts]
        if withholds:
            found = [replace(it, old=shown_of_property(it.old, row)) for it in found]
        return sorted(found, key=lambda it: not it.forces_replacement)

    def _safe(self, name: str, old: Any, new: Any) -> Difference:
        """Build a masked difference.

        If either side is secret both are masked, because the other is probably the same secret or
        its previous value.
        """

        def shown(value: Any) -> Any:
            if value is None or is_unknown(value):
                return None
            if is_hidden and (old is not None or not isinstance(value, dict | list)):
                return MASK
            return map_leaves(masked(value), self._without_hidden_defaults)

        new = taint(new, self._secrets)
        old = old if self._plan.graph.withholds_secrets else taint(old, self._secrets)
        is_hidden = is_secret(old, new)
        return Difference(name, shown(old), shown(new), is_unknown(new))

    def _without_hidden_defaults(self, leaf: Any) -> Any:
        return without_hidden_values(leaf, self._limits) if isinstance(leaf, str) else leaf

    def _trace(
        self,
        outline: Sequence[Planned],
        prefix: str,
        *,
        is_group: bool,
        inherited: Change | None,
        replaced_above: Change | None,
    ) -> Change | None:
        """Record the cause of each change in a stack, recursively.

        Returns the change that most likely makes the stack's outputs unknown. `inherited` is the
        cause of the unknown values that the parent passes in.
        """
        origins: dict[str, Change] = {}
        for planned in outline:  # in dependency order
            shape = self._shapes[planned] = prefix + (ANY_MEMBER if is_group else planned.names[0])
            change, cause = self._changes.get(planned), None
            if change and change.verb is Verb.ADD:
                cause = replaced_above
            elif change and (read := _read_for_unknowns(planned)) is not None:
                cause = _most_severe([origins[it] for it in read if it in origins]) or inherited
            if cause:
                self._causes[planned] = cause
            is_replaced, within = change and change.verb is Verb.REPLACE, None
            if planned.blueprint:
                within = self._trace(
                    planned.inside,
                    shape + PATH_SEPARATOR,
                    is_group=planned.blueprint.template is None,
                    inherited=cause,
                    replaced_above=change if is_replaced else replaced_above,
                )
            is_new = is_replaced or (change and change.verb is Verb.ADD)
            if origin := change if is_new else within or cause or change:
                origins[planned.names[0]] = origin
        return _most_severe(list(origins.values()))


def _most_severe(changes: Sequence[Change]) -> Change | None:
    return min(changes, key=lambda it: it.verb is not Verb.REPLACE, default=None)


def _read_for_unknowns(planned: Planned) -> list[str] | None:
    """Return the resources that its unknown values refer to, or None if no value is unknown."""
    desired, written = planned.desired, planned.desired.definition.properties
    unknown = [it for it in planned.decision.changed if not is_known(desired.properties.get(it))]
    if not unknown and is_known(desired.metadata):
        return None
    is_by_name = isinstance(written, Mapping) and all(name in written for name in unknown)
    expressions = [written[name] for name in unknown] if is_by_name else [written]
    calls = calls_in([*expressions, desired.definition.metadata])
    names = (next(leaves(it.arguments), None) for it in calls if it.function.resource)
    return [name for name in names if isinstance(name, str)]


def _equal(old: Any, new: Any) -> bool:
    return is_known(new) and same(old, new)


def _unequal_parts(name: str, old: Any, new: Any) -> Iterator[tuple[str, Any, Any]]:
    if old is new or _equal(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**new, **old}:
            yield from _unequal_parts(f"{name}.{key}", old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _unequal_parts(f"{name}[{index}]", *pair)
    else:
        yield name, old, new
