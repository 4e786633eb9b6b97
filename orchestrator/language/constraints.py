"""Constraints on the values of parameters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from .coercion import INTEGER, JSON, LIST, NUMBER, STRING, TEXT, Kind
from .confinement import run_confined
from .document import Location
from .formats import FORMATS, has_format
from .problems import Unacceptable, closest, suggest

_CLOUD_OBJECTS = {
    "barbican": "container secret",
    "blazar": "reservation",
    "cinder": "backup qos_specs snapshot volume vtype",
    "designate": "zone",
    "glance": "image",
    "ironic": "node portgroup",
    "keystone": "domain group project region role service user",
    "magnum": "cluster_template",
    "manila": "share_network share_snapshot share_type",
    "mistral": "workflow",
    "neutron": "address_scope flow_classifier network port port_pair port_pair_group qos_policy"
    " router security_group segment subnet subnetpool taas.tap_flow taas.tap_service"
    " lbaas.listener lbaas.loadbalancer lbaas.pool lbaas.provider",
    "nova": "flavor host keypair network server",
    "octavia": "availabilityzone availabilityzoneprofile flavor flavorprofile l7policy listener"
    " loadbalancer pool",
    "trove": "flavor",
    "zaqar": "queue",
}
CLOUD_CONSTRAINTS = tuple(
    f"{service}.{kind}" for service, kinds in _CLOUD_OBJECTS.items() for kind in kinds.split()
)


@dataclass(frozen=True)
class Constraint:
    rule: str
    """Completes "It must ..."."""
    holds: Callable[[Any], bool]
    description: str = ""
    choices: tuple[Any, ...] = ()
    lookup: str = ""
    """The kind of cloud object that the value must name. `holds` does not check this."""
    written: tuple[str, Any] = ("", None)
    """The constraint's key and value, as written in HOT."""


def parse_constraint(data: Any, kind: Kind, where: Location) -> Constraint:
    written = where.mapping(data, "A constraint", [*_PARSERS, "description"])
    if not (names := [name for name in _PARSERS if name in written]):
        advice = f"Give one of {', '.join(_PARSERS)} in each list item."
        raise where.error("bad-shape", "This constraint states no rule.", advice)
    for extra in names[1:]:
        what = f"'{extra}' is ignored, since '{names[0]}' is in the same list item."
        (where / extra).warn("ignored", what, "Start it with '- '.")
    return constraint(
        names[0], written[names[0]], kind, written.get("description"), where / names[0]
    )


def constraint(name: str, data: Any, kind: Kind, description: Any, where: Location) -> Constraint:
    parse, kinds = _PARSERS[name]
    if kinds and kind not in kinds:
        what = f"'{where.keys[-1]}' does not apply to {kind.noun}."
        raise where.error("bad-shape", what, "Change the type or the constraint.")
    with where.blamed():
        parsed = parse(data, kind, where)
    return replace(parsed, description=str(description or ""), written=(name, data))


def between(low: float | None, high: float | None) -> Constraint:
    rule = f"be from {low} to {high}"
    if low is None or high is None:
        rule = f"be at most {high}" if low is None else f"be at least {low}"
    return Constraint(rule, lambda n: (low is None or n >= low) and (high is None or n <= high))


def _range(data: Any, kind: Kind, where: Location, of: Kind = NUMBER) -> Constraint:
    bounds = where.mapping(data, "This constraint", ["min", "max"])
    low, high = (
        None if bounds.get(end) is None else of.coerce(bounds[end], f"'{end}'")
        for end in ("min", "max")
    )
    if low is None and high is None:
        raise Unacceptable("This constraint has no bounds.", "Give min, max or both.")
    return between(low, high)


def _length(data: Any, kind: Kind, where: Location) -> Constraint:
    bounds = _range(data, kind, where, of=INTEGER)
    return Constraint(
        f"{bounds.rule} in length",
        lambda value: isinstance(value, str | list | dict) and bounds.holds(len(value)),
    )


def _modulo(data: Any, kind: Kind, where: Location) -> Constraint:
    written = where.mapping(data, "'modulo'", ["step", "offset"])
    step, offset = (INTEGER.coerce(written.get(key), f"'{key}'") for key in ("step", "offset"))
    if step == 0:
        raise Unacceptable("'step' cannot be 0.", "Give the distance between allowed values.")
    if offset % step != offset:
        raise Unacceptable("No value has this offset.", "Give one between 0 and 'step'.")
    return Constraint(f"be {offset} plus a multiple of {step}", lambda n: n % step == offset)


def _allowed_values(data: Any, kind: Kind, where: Location) -> Constraint:
    item_kind = STRING if kind is LIST else kind
    items = where.sequence(data, "'allowed_values'")
    allowed = tuple(item_kind.coerce(item, "An allowed value") for item in items)
    return Constraint(
        f"be one of: {', '.join(map(str, allowed))}",
        lambda value: all(item in allowed for item in (value if kind is LIST else [value])),
        choices=() if kind in (LIST, JSON) else allowed,
    )


def _allowed_pattern(data: Any, kind: Kind, where: Location) -> Constraint:
    pattern, limits = TEXT.coerce(data, "The pattern"), where.document.limits

    def holds(text: str) -> bool:
        return bool(run_confined("pattern_matches", pattern, text, limits=limits))

    holds("")  # a broken pattern is the template's fault, whatever the value
    return Constraint(f"match {pattern}", holds)


def _custom(data: Any, kind: Kind, where: Location) -> Constraint:
    name = TEXT.coerce(data, "'custom_constraint'")
    if name in FORMATS:
        return Constraint(
            f"be {FORMATS[name][0]}",
            lambda value: all(
                has_format(name, str(item)) for item in (value if kind is LIST else [value])
            ),
        )
    if name not in CLOUD_CONSTRAINTS:
        every = [*FORMATS, *CLOUD_CONSTRAINTS]
        advice = suggest(name, every if closest(name, every) else FORMATS)
        raise Unacceptable(f"There is no custom constraint '{name}'.", advice)
    return Constraint(f"name a {name.replace('.', ' ')}", lambda value: True, lookup=name)


# In the order of Heat's preference, where one list item has several.
_PARSERS: dict[str, tuple[Callable[[Any, Kind, Location], Constraint], tuple[Kind, ...]]] = {
    "modulo": (_modulo, (NUMBER,)),
    "range": (_range, (NUMBER,)),
    "length": (_length, (STRING, LIST, JSON)),
    "allowed_values": (_allowed_values, ()),
    "allowed_pattern": (_allowed_pattern, (STRING,)),
    "custom_constraint": (_custom, ()),
}
