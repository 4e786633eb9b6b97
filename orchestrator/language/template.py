"""A template, checked for shape and with its expressions compiled.

A part that cannot be parsed is noted in `problems` and replaced by a placeholder, so that one pass
also finds the faults in the rest.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from .document import Document, Location
from .expressions import calls_in
from .functions.references import GET_PARAM, PARAMETER_REF, REF
from .limits import how_to_raise
from .parameters import Parameter, parse_parameter
from .problems import Problem, Problems, suggest
from .values import UNKNOWN, describe
from .versions import CONDITIONS_SINCE, DATES, HOT, Dialect, dialect, dialect_of

T = TypeVar("T")

LONGEST_NAME = 255
SECTIONS = ("description", "parameters", "resources", "outputs", "conditions")
_EXPRESSIONS = ("properties", "metadata", "deletion_policy", "update_policy", "external_id")
RESOURCE_KEYS = ("type", "depends_on", "description", "condition", *_EXPRESSIONS)
OUTPUT_KEYS = ("value", "description", "condition")
_CAME_WITH_CONDITIONS = ("conditions", "condition", "external_id")
_LATEST = dialect(HOT, DATES[-1])


@dataclass(frozen=True, eq=False)
class Definition:
    """One resource as written. Members of a group that are alike share one definition."""

    type: str
    """Empty in the placeholder for a resource that could not be parsed."""
    properties: Any
    where: Location
    depends_on: tuple[str, ...] = ()
    metadata: Any = None
    deletion_policy: Any = None
    update_policy: Any = None
    external_id: Any = None
    condition: Any = None
    dialect: Dialect = _LATEST
    adapt: Callable[[Any], Any] | None = None
    """Makes one member's properties from those that its group shares."""
    places: Mapping[str, Location] = field(default_factory=dict)
    """The locations of a group member's keys that are not written under `where`."""

    @property
    def expressions(self) -> list[Any]:
        return [getattr(self, key) for key in _EXPRESSIONS]

    def at(self, key: str) -> Location:
        return self.places.get(key) or self.where / self.dialect.spell(key)


@dataclass(frozen=True)
class Output:
    value: Any
    where: Location
    description: str = ""
    condition: Any = None


@dataclass(frozen=True)
class Condition:
    expression: Any
    where: Location


@dataclass(frozen=True)
class ParameterGroup:
    label: str
    description: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Template:
    where: Location
    dialect: Dialect
    description: str
    parameters: Mapping[str, Parameter]
    groups: tuple[ParameterGroup, ...]
    conditions: Mapping[str, Condition]
    mappings: Any
    resources: Mapping[str, Definition]
    outputs: Mapping[str, Output]
    problems: tuple[Problem, ...] = field(repr=False)


def parse_template(document: Document) -> Template:
    top = Location(document)
    written = top.mapping(document.data, "A template")
    dialect = dialect_of(written, top)
    resources = written.get(dialect.spell("resources"))
    check_resource_count(len(resources) if isinstance(resources, dict) else 0, top)
    return _Reader(dialect, Problems()).template(written, top)


def check_resource_count(count: int, where: Location) -> None:
    if count > (most := where.document.limits.resources):
        what = f"With its groups and children, this stack has more than {most:,} resources."
        raise where.error("too-big", what, how_to_raise("resources"))


def parse_member(data: Any, subject: str, where: Location) -> Definition:
    """Parse a group's member definition, whose functions have already been evaluated."""
    reader = _Reader(_LATEST, Problems(), compiles=False)
    definition = reader.definition(data, subject, where, is_strict=False)
    if definition.depends_on:
        what = "A member's 'depends_on' is ignored."
        definition.at("depends_on").warn("ignored", what, "Move it to the group.")
    return replace(definition, depends_on=())


def check_name(name: str, where: Location) -> None:
    is_printable = name.replace("\N{NO-BREAK SPACE}", " ").isprintable()
    if "/" in name or not is_printable or not 0 < len(name) <= LONGEST_NAME:
        advice = f"Use 1 to {LONGEST_NAME} printable characters, without '/'."
        raise where.error("bad-name", f"{describe(name)} cannot name a resource.", advice)


@dataclass
class _Reader:
    dialect: Dialect
    problems: Problems
    compiles: bool = True

    def template(self, written: dict[str, Any], top: Location) -> Template:
        dialect, spell = self.dialect, self.dialect.spell
        own = "parameter_groups" if dialect.is_hot else "Mappings"
        written = self._keyed(written, "A template", top, SECTIONS, (dialect.version_key, own))

        def section(
            title: str,
            parse: Callable[[str, Any, Location], T],
            spare: Callable[[str, Location], T],
        ) -> dict[str, T]:
            parsed, where = {}, top / spell(title)
            with self.problems.gathered():
                for name, data in where.mapping(written.get(title), f"'{spell(title)}'").items():
                    parsed[name] = spare(name, where / name)
                    with self.problems.gathered():
                        parsed[name] = parse(name, data, where / name)
            return parsed

        parameters = section("parameters", self._parameter, Parameter)
        template = Template(
            where=top,
            dialect=dialect,
            description=str(written.get("description") or "").strip(),
            parameters=parameters,
            groups=self._groups(written.get("parameter_groups"), parameters, top / own),
            conditions=section("conditions", self._condition, lambda _, at: Condition(UNKNOWN, at)),
            mappings=written.get("Mappings") or {},
            resources=section("resources", self._resource, lambda _, at: Definition("", None, at)),
            outputs=section("outputs", self._output, lambda _, at: Output(UNKNOWN, at)),
            problems=tuple(self.problems),
        )
        if not template.problems:
            _warn_of_unused_parameters(template)
        return template

    def definition(
        self, data: Any, subject: str, where: Location, *, is_strict: bool
    ) -> Definition:
        spell = self.dialect.spell
        keys = RESOURCE_KEYS if self.dialect.is_hot else RESOURCE_KEYS[:-1]
        written = self._keyed(data, subject, where, keys, is_strict=is_strict)
        if not (isinstance(type_name := written.get("type"), str) and type_name):
            advice = f"Add a line such as '{spell('type')}: OS::Nova::Server'."
            raise (where / spell("type")).error("bad-shape", f"{subject} has no type.", advice)
        needs = written.get("depends_on") or []
        return Definition(
            type=type_name,
            where=where,
            depends_on=tuple(map(str, needs if isinstance(needs, list) else [needs])),
            condition=self._test(written.get("condition"), where / spell("condition")),
            dialect=self.dialect,
            **{key: self._value(written.get(key), where / spell(key)) for key in _EXPRESSIONS},
        )

    def _keyed(
        self,
        data: Any,
        subject: str,
        where: Location,
        keys: tuple[str, ...],
        literal: tuple[str, ...] = (),
        *,
        is_strict: bool = True,
    ) -> dict[str, Any]:
        """The map with its keys in HOT's spelling. Unknown keys are reported and dropped."""
        names = {self.dialect.spell(key): key for key in keys} | {key: key for key in literal}
        found = {}
        for key, value in where.mapping(data, subject).items():
            what, advice = f"{subject} has no key '{key}'.", ""
            if key not in names:
                advice = suggest(key, names)
            elif names[key] in _CAME_WITH_CONDITIONS and not self.dialect.vocabulary.in_conditions:
                what = f"This template's version has no '{key}'."
                advice = f"It needs {HOT} {CONDITIONS_SINCE} or later."
            if not advice:
                found[names[key]] = value
            elif is_strict:
                heat = "" if where.keys else f"The template section is invalid: {key}"
                with self.problems.gathered():
                    raise (where / key).error("unknown-key", what, advice, heat)
            else:  # Heat ignores unknown keys here
                (where / key).warn("unknown-key", f"{what} It is ignored.", advice)
        return found

    def _value(self, data: Any, where: Location) -> Any:
        return self.dialect.vocabulary.compile(data, where) if self.compiles else data

    def _test(self, data: Any, where: Location) -> Any:
        vocabulary = self.dialect.vocabulary.in_conditions
        return vocabulary.compile(data, where) if vocabulary else None

    def _parameter(self, name: str, data: Any, where: Location) -> Parameter:
        return parse_parameter(name, data, where, self.dialect, self.problems)

    def _condition(self, name: str, data: Any, where: Location) -> Condition:
        return Condition(self._test(data, where), where)

    def _resource(self, name: str, data: Any, where: Location) -> Definition:
        check_name(name, where)
        return self.definition(data, f"Resource '{name}'", where, is_strict=self.dialect.is_hot)

    def _output(self, name: str, data: Any, where: Location) -> Output:
        subject, spell = f"Output '{name}'", self.dialect.spell
        written = self._keyed(data, subject, where, OUTPUT_KEYS, is_strict=False)
        if "value" not in written:
            advice = f"Add a '{spell('value')}' key."
            raise where.error("bad-shape", f"{subject} has no value.", advice)
        return Output(
            self._value(written["value"], where / spell("value")),
            where,
            str(written.get("description") or ""),
            self._test(written.get("condition"), where / spell("condition")),
        )

    def _groups(
        self, data: Any, parameters: Mapping[str, Parameter], section: Location
    ) -> tuple[ParameterGroup, ...]:
        groups, ungrouped = [], set(parameters)
        with self.problems.gathered():
            for index, item in enumerate(section.sequence(data or None, "'parameter_groups'")):
                written = (section / index).mapping(item, "A parameter group")
                where = section / index / "parameters"
                names = tuple(map(str, where.sequence(written.get("parameters"), "'parameters'")))
                for place, name in enumerate(names):
                    with self.problems.gathered():
                        _take_into_a_group(name, parameters, ungrouped, where / place)
                label, about = (str(written.get(key) or "") for key in ("label", "description"))
                groups.append(ParameterGroup(label, about, names))
        return tuple(groups)


def _take_into_a_group(
    name: str, parameters: Mapping[str, Parameter], ungrouped: set[str], where: Location
) -> None:
    if name not in parameters:
        what = f"There is no parameter '{name}'."
        raise where.error("unknown-parameter", what, suggest(name, parameters))
    if name not in ungrouped:
        raise where.error("bad-shape", f"Parameter '{name}' is in two groups.", "Keep it in one.")
    ungrouped.remove(name)


def _warn_of_unused_parameters(template: Template) -> None:
    expressions = [
        *([it.condition, it.expressions] for it in template.resources.values()),
        *([it.condition, it.value] for it in template.outputs.values()),
        *(it.expression for it in template.conditions.values()),
    ]
    unused = dict(template.parameters)
    for call in calls_in(expressions):
        if any(call.function is reader for reader in (GET_PARAM, REF, PARAMETER_REF)):
            name = call.arguments
            name = name[0] if isinstance(name, list) and name else name
            if not isinstance(name, str):  # a computed name could be any of them
                return
            unused.pop(name, None)
    for name, parameter in unused.items():
        what = f"Nothing uses parameter '{name}'."
        parameter.where.warn("unused-parameter", what, "Use it, or remove it.")
