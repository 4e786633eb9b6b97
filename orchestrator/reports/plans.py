"""A plan, arranged for a person to read."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import yaml
from django.conf import settings

from orchestrator.datatypes.change_sets import Verb
from orchestrator.engine.plan.explanations import Difference, Explanation
from orchestrator.engine.plan.parameter_changes import parameter_changes
from orchestrator.engine.plan.plans import Change, Plan
from orchestrator.language.file_names import shortened

from .diffs import Diff, diff

ENTRIES_SHOWN = 500
MEMBERS_NAMED = 20
DIFFERENCES_SHOWN = 50
LINES_OF_A_VALUE, LINES_OF_ALL_VALUES = 200, 5000
LONGEST_INLINE = 100
MOST_VARIANTS = 3
"""If a group's members change in more distinct ways than this, one member represents them all."""

_MOST_SEVERE_FIRST = (Verb.DELETE, Verb.REPLACE, Verb.CHANGE, Verb.ADD)


@dataclass(frozen=True)
class Row:
    """One changed value: old and new side by side if they are short, otherwise as a diff."""

    difference: Difference
    old: str | None
    new: str | None
    diff: Diff | None = None


@dataclass(eq=False)
class Entry:
    """One change, or the same change to several members of a group."""

    changes: list[Change]
    path: str
    loses: str
    """The noun for the object whose data would be lost, or empty if none is."""
    varies: bool = False
    number: int = 0
    rows: list[Row] = field(default_factory=list)
    unlisted_rows: int = 0
    cause: "Entry | None" = None
    effects: list["Entry"] = field(default_factory=list)

    @property
    def change(self) -> Change:
        return self.changes[0]

    @property
    def type_name(self) -> str:
        return shortened(self.change.type_name)

    @property
    def copies(self) -> int:
        return sum(it.copies for it in self.changes)

    @property
    def members(self) -> list[Change]:
        """The members to list by name. Empty for a single change, or members yet to be created."""
        is_named = len(self.changes) > 1 and self.change.resource_id
        return self.changes[:MEMBERS_NAMED] if is_named else []

    @property
    def unnamed(self) -> int:
        return len(self.changes) - len(self.members)


@dataclass(frozen=True)
class Loss:
    noun: str
    count: int
    certain: bool
    erases: bool
    first: Entry


class PlanReport:
    def __init__(self, plan: Plan) -> None:
        self.plan, self._explanation = plan, Explanation(plan, settings.HEARTH_LIMITS)
        self._lines_left = LINES_OF_ALL_VALUES
        self.parameters = [
            (it, self._row(Difference(it.name, it.old, it.new)))
            for it in parameter_changes(plan, settings.HEARTH_LIMITS)
        ]
        folded = sorted(self._fold(), key=_severity_order)
        self.entries = folded[:ENTRIES_SHOWN]
        self.unlisted = sum(it.copies for it in folded[ENTRIES_SHOWN:])
        self.losses = _losses(folded)
        self._explain()
        totals = Counter[tuple[Verb, bool]]()
        for change in plan.changes:
            totals[change.verb, change.certain] += change.copies
        self.totals = [(it, totals[it, True], totals[it, False]) for it in _MOST_SEVERE_FIRST[::-1]]
        self.destroyed = plan.destroyed_objects
        self.has_live_groups = any(size.before is not None for size in plan.sizes)

    def _fold(self) -> list[Entry]:
        alike: dict[tuple[str, str, Change], list[Change]] = defaultdict(list)
        for change in self.plan.changes:
            bare = replace(change, path="", copies=1, resource_id="", physical_id="")
            if change.verb is Verb.DELETE and change.resource_id:  # its reason may name its member
                bare = replace(bare, because=self._reason_without_member(change))
            alike[self._explanation.shape(change), self._loses(change), bare].append(change)
        entries = []
        for (shape, loses, bare), changes in alike.items():
            variants = self._variants(changes)
            for each in variants or [changes]:
                first = replace(each[0], because=bare.because) if len(each) > 1 else each[0]
                path = shape if len(each) > 1 else first.path
                entries.append(Entry([first, *each[1:]], path, loses, varies=not variants))
        return entries

    def _variants(self, changes: list[Change]) -> list[list[Change]]:
        """Group the changes by their differences.

        Empty if there are too many variants, or no two alike.
        """
        variants: dict[str, list[Change]] = defaultdict(list)
        for change in changes if len(changes) > 1 else ():
            variants[repr(self._differences(change))].append(change)
            if len(variants) > MOST_VARIANTS:
                return []
        return [] if len(variants) == len(changes) else list(variants.values()) or [changes]

    def _reason_without_member(self, change: Change) -> str:
        graph = self.plan.graph
        holder = graph.owner(graph.stacks[graph.resources[change.resource_id].stack_id])
        if holder is None or graph.stacks[holder.stack_id].has_template:
            return change.because
        return f" {change.because} ".replace(f" {holder.name} ", " its member ").strip()

    def _loses(self, change: Change) -> str:
        row = self.plan.graph.resources.get(change.resource_id)
        if row is None or row.was_never_finished or row.is_gone:
            return ""
        return row.type.holds_data if change.destroys and not change.retains else ""

    def _differences(self, change: Change) -> list[Difference]:
        return self._explanation.differences(change.planned) if change.planned else []

    def _explain(self) -> None:
        entry_of = {it.planned: entry for entry in self.entries for it in entry.changes}
        for number, entry in enumerate(self.entries, 1):
            differences = self._differences(entry.change)
            entry.number, entry.rows = number, list(map(self._row, differences[:DIFFERENCES_SHOWN]))
            entry.unlisted_rows = len(differences) - len(entry.rows)
            cause = self._explanation.cause(entry.change.planned)
            if cause and (origin := entry_of.get(cause.planned)) and origin is not entry:
                entry.cause = origin
                origin.effects.append(entry)

    def _row(self, difference: Difference) -> Row:
        values = difference.old, difference.new
        old, new = map(_inline, values)
        if all(len(it) <= LONGEST_INLINE and "\n" not in it for it in filter(None, (old, new))):
            return Row(difference, old, new)
        before, after = map(_as_lines, values)
        lines = diff(before, after, most=min(LINES_OF_A_VALUE, self._lines_left))
        self._lines_left -= len(lines.lines)
        return Row(difference, None, None, lines)


def _severity_order(entry: Entry) -> tuple[bool, int, bool]:
    return not entry.loses, _MOST_SEVERE_FIRST.index(entry.change.verb), not entry.change.certain


def _losses(entries: list[Entry]) -> list[Loss]:
    alike: dict[tuple[bool, bool, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.loses:
            alike[not entry.change.certain, entry.change.erases, entry.loses].append(entry)
    return [
        Loss(noun, sum(it.copies for it in found), not is_uncertain, erases, found[0])
        for (is_uncertain, erases, noun), found in sorted(alike.items(), key=lambda it: it[0])
    ]


def _inline(value: Any) -> str | None:
    if value is None or (isinstance(value, str) and value.strip()):
        return value
    return json.dumps(value, ensure_ascii=False)


def _as_lines(value: Any) -> str:
    if isinstance(value, dict | list):
        return yaml.dump(value, Dumper=yaml.CSafeDumper, allow_unicode=True)
    return _inline(value) or ""
