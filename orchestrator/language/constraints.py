"""Constraints on the values of parameters."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from .coercion import INTEGER, JSON, LIST, NUMBER, TEXT, Kind
from .document import Location
from .problems import Unacceptable


@dataclass(frozen=True)
class Constraint:
    rule: str
    """Completes "It must ..."."""
    holds: Callable[[Any], bool]
    description: str = ""
    choices: tuple[Any, ...] = ()


def parse_constraint(data: Any, kind: Kind, where: Location) -> Constraint:
    written = where.mapping(data, "A constraint", [*_PARSERS, "description"], ["custom_constraint"])
    names = [name for name in written if name in _PARSERS]
    if len(names) != 1:
        advice = f"Give one of {', '.join(_PARSERS)} in each list item."
        raise where.error("bad-shape", "A constraint must state exactly one rule.", advice)
    (name,) = names
    parse, kinds = _PARSERS[name]
    if kinds and kind not in kinds:
        what = f"'{name}' does not apply to {kind.noun}."
        raise (where / name).error("bad-shape", what, "Change the type or the constraint.")
    with (where / name).blamed():
        constraint = parse(written[name], kind, where / name)
    return replace(constraint, description=str(written.get("description") or ""))


def between(low: float | None, high: float | None) -> Constraint:
    rule = f"be from {low} to {high}"
    if low is None or high is None:
        rule = f"be at most {high}" if low is None else f"be at least {low}"
    return Constraint(rule, lambda n: (low is None or n >= low) and (high is None or n <= high))


def _range(data: Any, kind: Kind, where: Location) -> Constraint:
    bounds = where.mapping(data, "This constraint", ["min", "max"])
    low, high = (
        None if bounds.get(end) is None else NUMBER.coerce(bounds[end], f"'{end}'")
        for end in ("min", "max")
    )
    if low is None and high is None:
        raise Unacceptable("This constraint has no bounds.", "Give min, max or both.")
    return between(low, high)


def _length(data: Any, kind: Kind, where: Location) -> Constraint:
    bounds = _range(data, kind, where)
    return Constraint(
        f"{bounds.rule} in length",
        lambda value: isinstance(value, str | list | dict) and bounds.holds(len(value)),
    )


def _modulo(data: Any, kind: Kind, where: Location) -> Constraint:
    written = where.mapping(data, "'modulo'", ["step", "offset"])
    step, offset = (INTEGER.coerce(written.get(key), f"'{key}'") for key in ("step", "offset"))
    if step == 0:
        raise Unacceptable("'step' cannot be 0.", "Give the distance between allowed values.")
    return Constraint(f"be {offset} plus a multiple of {step}", lambda n: n % step == offset)


def _allowed_values(data: Any, kind: Kind, where: Location) -> Constraint:
    item_kind = TEXT if kind is LIST else kind
    items = where.sequence(data, "'allowed_values'")
    allowed = tuple(item_kind.coerce(item, "An allowed value") for item in items)
    return Constraint(
        f"be one of: {', '.join(map(str, allowed))}",
        lambda value: all(item in allowed for item in (value if kind is LIST else [value])),
        choices=() if kind in (LIST, JSON) else allowed,
    )


def _allowed_pattern(data: Any, kind: Kind, where: Location) -> Constraint:
    try:
        pattern = re.compile(TEXT.coerce(data, "'allowed_pattern'"))
    except (re.error, OverflowError) as error:
        raise Unacceptable(f"This pattern is broken: {error}.", "Use Python's syntax.") from None

    def holds(text: str) -> bool:
        # Stricter than fullmatch, and what Heat does: the first match must reach the end.
        match = pattern.match(text)
        return match is not None and match.end() == len(text)

    return Constraint(f"match {pattern.pattern}", holds)


_PARSERS: dict[str, tuple[Callable[[Any, Kind, Location], Constraint], tuple[Kind, ...]]] = {
    "range": (_range, (NUMBER,)),
    "length": (_length, (TEXT, LIST, JSON)),
    "modulo": (_modulo, (NUMBER,)),
    "allowed_values": (_allowed_values, ()),
    "allowed_pattern": (_allowed_pattern, (TEXT,)),
}
