"""A HOT template, checked for shape and with its expressions compiled."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from .document import Document, Location
from .expressions import Functions, compile_expression
from .parameters import Parameter, parse_parameter
from .problems import Problems, suggest
from .values import describe
from .versions import DATES, RELEASES, functions_of

T = TypeVar("T")

LONGEST_NAME = 255
_VERSION = "heat_template_version"
_SECTIONS = (_VERSION, "description", "parameter_groups", "parameters", "resources", "outputs")
_RESOURCE_KEYS = ("type", "properties", "depends_on", "description")
_LACKING_KEYS = ("condition", "metadata", "deletion_policy", "update_policy", "external_id")


@dataclass(frozen=True, eq=False)
class Definition:
    """One resource as written. The members of a group share one definition."""

    type: str
    properties: Any
    where: Location
    depends_on: tuple[str, ...] = ()


@dataclass(frozen=True)
class Output:
    value: Any
    description: str
    where: Location


@dataclass(frozen=True)
class ParameterGroup:
    label: str
    description: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Template:
    where: Location
    description: str
    parameters: Mapping[str, Parameter]
    groups: tuple[ParameterGroup, ...]
    resources: Mapping[str, Definition]
    outputs: Mapping[str, Output]


def parse_template(document: Document) -> Template:
    top = Location(document)
    functions = functions_of(_version(top.mapping(document.data, "A template"), top))
    written = top.mapping(document.data, "A template", _SECTIONS, ["conditions"])
    problems = Problems()

    def section(title: str, parse: Callable[[str, Any, Location], T]) -> dict[str, T]:
        parsed = {}
        for name, data in (top / title).mapping(written.get(title), f"'{title}'").items():
            with problems.gathered():
                parsed[name] = parse(name, data, top / title / name)
        return parsed

    parameters = section("parameters", parse_parameter)
    resources = section("resources", partial(_resource, functions=functions))
    outputs = section("outputs", partial(_output, functions=functions))
    problems.raise_any()
    groups = _groups(written.get("parameter_groups"), parameters, top / "parameter_groups")
    description = str(written.get("description") or "").strip()
    return Template(top, description, parameters, groups, resources, outputs)


def parse_definition(data: Any, subject: str, where: Location) -> Definition:
    """A definition whose properties are taken as they stand."""
    written = where.mapping(data, subject, _RESOURCE_KEYS, _LACKING_KEYS)
    if not isinstance(type_name := written.get("type"), str):
        advice = "Add a line such as 'type: OS::Nova::Server'."
        raise (where / "type").error("bad-shape", f"{subject} has no type.", advice)
    needs = written.get("depends_on") or []
    depends_on = tuple(map(str, needs if isinstance(needs, list) else [needs]))
    return Definition(type_name, written.get("properties"), where, depends_on)


def _version(written: dict[str, Any], top: Location) -> str:
    for other_format in ("AWSTemplateFormatVersion", "HeatTemplateFormatVersion"):
        if other_format in written:
            what = "Hearth does not support templates in CloudFormation format."
            raise (top / other_format).error("unsupported", what, "Rewrite it as HOT.")
    if _VERSION not in written:
        advice = f"Start it with '{_VERSION}: {DATES[-1]}'."
        raise top.error("bad-version", f"This file has no {_VERSION}.", advice)
    version = RELEASES.get(str(written[_VERSION]), str(written[_VERSION]))
    if version not in DATES:
        what = f"{describe(written[_VERSION])} is not a template version."
        raise (top / _VERSION).error("bad-version", what, suggest(version, [*DATES, *RELEASES]))
    return version


def _resource(name: str, data: Any, where: Location, functions: Functions) -> Definition:
    if "/" in name or not name.isprintable() or not 0 < len(name) <= LONGEST_NAME:
        advice = f"Use 1 to {LONGEST_NAME} printable characters, without '/'."
        raise where.error("bad-name", f"{describe(name)} cannot name a resource.", advice)
    written = parse_definition(data, f"Resource '{name}'", where)
    properties = compile_expression(written.properties, functions, where / "properties")
    return Definition(written.type, properties, where, written.depends_on)


def _output(name: str, data: Any, where: Location, functions: Functions) -> Output:
    written = where.mapping(data, f"Output '{name}'", ["value", "description"], ["condition"])
    if "value" not in written:
        raise where.error("bad-shape", f"Output '{name}' has no value.", "Add a 'value' key.")
    value = compile_expression(written["value"], functions, where / "value")
    return Output(value, str(written.get("description") or ""), where)


def _groups(
    data: Any, parameters: Mapping[str, Parameter], section: Location
) -> tuple[ParameterGroup, ...]:
    groups, ungrouped = [], set(parameters)
    for index, item in enumerate(section.sequence(data, "'parameter_groups'")):
        written = (section / index).mapping(item, "A parameter group")
        where = section / index / "parameters"
        names = tuple(map(str, where.sequence(written.get("parameters"), "'parameters'")))
        for name in names:
            if name not in parameters:
                what = f"There is no parameter '{name}'."
                raise where.error("unknown-parameter", what, suggest(name, parameters))
            if name not in ungrouped:
                what = f"Parameter '{name}' is in two groups."
                raise where.error("bad-shape", what, "Keep it in one.")
            ungrouped.remove(name)
        label, description = (str(written.get(key) or "") for key in ("label", "description"))
        groups.append(ParameterGroup(label, description, names))
    return tuple(groups)
