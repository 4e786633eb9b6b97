"""A template's parameters, and giving them values."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .coercion import BOOLEAN, PARAMETER_KINDS, Kind
from .constraints import Constraint, parse_constraint
from .document import Location
from .problems import Problems, Unacceptable, suggest
from .values import describe, is_known, reveal, secret

_KEYS = ("type", "default", "label", "description", "hidden", "immutable", "constraints", "tags")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    default: Any
    label: str
    description: str
    hidden: bool
    immutable: bool
    constraints: tuple[Constraint, ...]
    where: Location

    def accept(self, value: Any) -> Any:
        """The value converted, checked and, for a hidden parameter, marked secret."""
        subject = f"Parameter '{self.name}'"
        value = self.kind.coerce(secret(value) if self.hidden else value, subject)
        for constraint in self.constraints if is_known(value) else ():
            if not constraint.holds(reveal(value)):
                advice = constraint.description or f"It must {constraint.rule}."
                raise Unacceptable(f"{subject} cannot be {describe(value)}.", advice)
        return value


def parse_parameter(name: str, data: Any, where: Location) -> Parameter:
    written = where.mapping(data, f"Parameter '{name}'", _KEYS)
    type_name = str(written.get("type") or "")
    if type_name not in PARAMETER_KINDS:
        what = f"'{type_name}' is not a parameter type." if type_name else f"'{name}' has no type."
        raise (where / "type").error("bad-shape", what, suggest(type_name, PARAMETER_KINDS))
    kind = PARAMETER_KINDS[type_name]
    rules = (where / "constraints").sequence(written.get("constraints"), "'constraints'")
    with where.blamed():
        return Parameter(
            name=name,
            kind=kind,
            default=written.get("default"),
            label=str(written.get("label") or name),
            description=str(written.get("description") or ""),
            hidden=BOOLEAN.coerce(written.get("hidden") or False, "'hidden'"),
            immutable=BOOLEAN.coerce(written.get("immutable") or False, "'immutable'"),
            constraints=tuple(
                parse_constraint(rule, kind, where / "constraints" / index)
                for index, rule in enumerate(rules)
            ),
            where=where,
        )


def bind(
    parameters: Mapping[str, Parameter],
    given: Mapping[str, Any],
    defaults: Mapping[str, Any],
    given_at: Location | None = None,
) -> dict[str, Any]:
    """A value for every parameter. `given_at` is where a parent template wrote its values."""
    problems, values = Problems(), {}
    for name, parameter in parameters.items():
        offered = (given.get(name), defaults.get(name), parameter.default)
        value = next((each for each in offered if each is not None), None)
        where = given_at / name if given_at else parameter.where
        with problems.gathered(), where.blamed():
            if value is None:
                what = f"Parameter '{name}' of {parameter.where.file} has no value."
                raise where.error("missing-parameter", what, "Give it one, or a default.")
            values[name] = parameter.accept(value)
    problems.raise_any()
    return values
