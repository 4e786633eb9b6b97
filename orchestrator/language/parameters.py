"""A template's parameters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .coercion import BOOLEAN, JSON, LIST, NUMBER, PARAMETER_KINDS, STRING, Kind
from .constraints import Constraint, constraint, parse_constraint
from .document import Location
from .problems import Problems, Unacceptable, suggest
from .values import UNKNOWN, describe, is_known, is_secret, reveal, secret
from .versions import Dialect

HOT_KEYS = ("type", "default", "label", "description", "hidden", "immutable", "constraints")
_CFN_KEYS = ("Type", "Default", "Label", "Description", "NoEcho", "ConstraintDescription")
CFN_KINDS = {
    "String": STRING,
    "Number": NUMBER,
    "Boolean": BOOLEAN,
    "CommaDelimitedList": LIST,
    "Json": JSON,
}
_CFN_BOUNDS = {"range": ("MinValue", "MaxValue"), "length": ("MinLength", "MaxLength")}
_CFN_RULES = {"allowed_values": "AllowedValues", "allowed_pattern": "AllowedPattern"}
_CFN_KEYS_OF_RULES = (*_CFN_RULES.values(), *(key for it in _CFN_BOUNDS.values() for key in it))


@dataclass(frozen=True)
class Parameter:
    name: str
    where: Location
    kind: Kind = JSON
    default: Any = UNKNOWN
    """The defaults make a placeholder for a parameter that could not be parsed."""
    label: str = ""
    description: str = ""
    hidden: bool = False
    immutable: bool = False
    constraints: tuple[Constraint, ...] = ()
    tags: Any = None

    def accept(self, value: Any) -> Any:
        """The value converted, checked and, for a hidden parameter, marked secret."""
        if self.default is UNKNOWN:
            return UNKNOWN
        subject = f"Parameter '{self.name}'"
        value = self.kind.coerce(secret(value) if self.hidden else value, subject)
        for rule in self.constraints if is_known(value) else ():
            if not rule.holds(reveal(value)):
                advice = rule.description or f"It must {rule.rule}."
                refusal = (
                    "breaks a constraint" if is_secret(value) else f"cannot be {describe(value)}"
                )
                raise Unacceptable(f"{subject} {refusal}.", advice)
        return value


def parse_parameter(
    name: str, data: Any, where: Location, dialect: Dialect, problems: Problems
) -> Parameter:
    subject, spell = f"Parameter '{name}'", dialect.spell
    written = where.mapping(data, subject)
    if hidden := _flag(written, "hidden" if dialect.is_hot else "NoEcho", where):
        (where / spell("default")).conceal()
    with problems.gathered():
        keys = (*HOT_KEYS, "tags") if dialect.is_hot else (*_CFN_KEYS, *_CFN_KEYS_OF_RULES)
        where.mapping(data, subject, keys)
    kinds = PARAMETER_KINDS if dialect.is_hot else CFN_KINDS
    if (type_name := str(written.get(spell("type")) or "")) not in kinds:
        what = f"'{type_name}' is not a parameter type." if type_name else f"'{name}' has no type."
        raise (where / spell("type")).error("bad-shape", what, suggest(type_name, kinds))
    read_constraints = _hot_constraints if dialect.is_hot else _cfn_constraints
    return Parameter(
        name=name,
        where=where,
        kind=kinds[type_name],
        default=written.get(spell("default")),
        label=str(written.get(spell("label")) or name),
        description=str(written.get(spell("description")) or ""),
        hidden=hidden,
        immutable=_flag(written, "immutable", where),
        constraints=tuple(read_constraints(written, kinds[type_name], where, problems)),
        tags=written.get("tags"),
    )


def _flag(written: Mapping[str, Any], key: str, where: Location) -> bool:
    try:
        return bool(BOOLEAN.coerce(written.get(key) or False, f"'{key}'"))
    except Unacceptable as fault:
        (where / key).warn("bad-value", f"'{key}' is no boolean, and counts as true.", fault.advice)
        return True


def _hot_constraints(
    written: Mapping[str, Any], kind: Kind, where: Location, problems: Problems
) -> Iterator[Constraint]:
    where /= "constraints"
    for index, rule in enumerate(where.sequence(written.get("constraints"), "'constraints'")):
        with problems.gathered():
            yield parse_constraint(rule, kind, where / index)


def _cfn_constraints(
    written: Mapping[str, Any], kind: Kind, where: Location, problems: Problems
) -> Iterator[Constraint]:
    rules = {name: (key, written[key]) for name, key in _CFN_RULES.items() if key in written}
    for name, (low, high) in _CFN_BOUNDS.items():
        if key := next((it for it in (low, high) if it in written), None):
            rules[name] = key, {"min": written.get(low), "max": written.get(high)}
    for name, (key, data) in rules.items():
        with problems.gathered():
            yield constraint(name, data, kind, written.get("ConstraintDescription"), where / key)
