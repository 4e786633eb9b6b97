"""What to do about one resource. The plan and the update both ask here, so they agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from orchestrator.language.bundle import Bundle
from orchestrator.language.document import Location
from orchestrator.language.template import Template
from orchestrator.language.values import is_known, reveal, same
from orchestrator.resources.base import Instance
from orchestrator.resources.nesting import Blueprint, Nest, NestedType
from orchestrator.status import Action, Role

from .frame import Wanted
from .graph import Graph
from .records import ResourceRecord


class Verb(StrEnum):
    ADD = "add"
    KEEP = "keep"
    CHANGE = "change"
    REPLACE = "replace"
    DELETE = "delete"


@dataclass(frozen=True)
class Decision:
    verb: Verb
    row: ResourceRecord | None = None
    changed: frozenset[str] = frozenset()
    because: str = ""
    certain: bool = True
    """False when it turns on an unknown value."""
    is_broken: bool = False

    @property
    def kept(self) -> ResourceRecord | None:
        return self.row if self.verb in (Verb.KEEP, Verb.CHANGE) else None


def decide(wanted: Wanted, rows: Sequence[ResourceRecord]) -> Decision:
    """`rows` share the resource's name, the current one first. An older one may be reused."""
    # A replacement under way will be the current row by the time it matters.
    rows = sorted(rows, key=lambda row: not (row.role == Role.INCOMING and row.is_busy))
    options = [_compare(wanted, row) for row in rows if row.is_standing]
    for option in options:
        if option.verb is not Verb.REPLACE or not option.certain:
            return option
    if options:
        return options[0]
    if wreck := next((row for row in rows if row.action != Action.INIT), None):
        because = "it failed" if wreck.has_failed else "it is being deleted"
        return Decision(Verb.REPLACE, wreck, because=because, is_broken=True)
    return Decision(Verb.ADD)


def _compare(wanted: Wanted, row: ResourceRecord) -> Decision:
    kind, new = wanted.type, wanted.properties
    if row.implementation != kind.name:
        return Decision(Verb.REPLACE, row, because=f"it is now {wanted.definition.type}")
    # A default that a later release adds must not read as a change.
    old = {name: spec.default for name, spec in kind.properties.items()} | row.properties
    unknown = {name for name, value in new.items() if not is_known(value)}
    differing = {it for it in {*old, *new} - unknown if not same(old.get(it), new.get(it))}
    differing.update(row.unapplied)
    changed, plain = frozenset(differing | unknown), reveal(new)
    if forcing := kind.forcing(plain, changed):
        known = {name: value for name, value in plain.items() if name not in unknown}
        certain = kind.forcing(known, differing) & forcing
        return Decision(Verb.REPLACE, row, changed, _why(certain, forcing), bool(certain))
    if changed:
        return Decision(Verb.CHANGE, row, changed, _why(differing, unknown), bool(differing))
    if row.suspended or row.released or (row.has_failed and not row.is_nested):
        return Decision(Verb.CHANGE, row, because="it is out of service")
    return Decision(Verb.KEEP, row)


def _why(certain: set[str], possible: set[str]) -> str:
    names = sorted(certain or possible)
    claim = f"{', '.join(names)} {'differ' if len(names) > 1 else 'differs'}"
    return claim if certain else f"if {claim}"


def draw_blueprint(
    graph: Graph,
    row: ResourceRecord | None,
    me: Instance,
    *,
    bundle: Bundle,
    where: Location,
    template: Template | None,
    uses: Sequence[Instance],
    keep_size: bool,
    new_name: Callable[[], str],
) -> Blueprint:
    """What a nested resource should hold. `row` is the one being kept, if any."""
    assert isinstance(me.type, NestedType)
    stack = graph.nested(row) if row else None
    sizing = row.sizing if row else None
    members = graph.members(stack) if stack and sizing else []
    live_size = sizing["size"] if sizing else None
    return me.type.blueprint(
        Nest(me, where, bundle, template, uses, members, live_size, keep_size, new_name)
    )
