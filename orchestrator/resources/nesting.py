"""Resources that hold a stack. The engine runs them all by one mechanism."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from orchestrator.language.bundle import Bundle
from orchestrator.language.document import Location
from orchestrator.language.parameters import bind
from orchestrator.language.problems import Problems, Unacceptable, suggest
from orchestrator.language.template import Definition, Template
from orchestrator.language.values import UNKNOWN, Marked, opened, select

from .base import Instance, Properties, ResourceType


@dataclass(frozen=True)
class Sizing:
    min: int
    size: int
    max: int
    cooldown: float


@dataclass(frozen=True)
class Blueprint:
    """What a stack should hold: a template's resources, or a group's members."""

    definitions: Mapping[str, Definition]
    where: Location
    template: Template | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    sizing: Sizing | None = None
    member: Definition | None = None
    """What every member of a group is, even of an empty one."""
    is_known: bool = True
    """False in a plan, if what the stack holds turns on unknown values."""

    @classmethod
    def of(cls, template: Template, parameters: Mapping[str, Any]) -> "Blueprint":
        return cls(template.resources, template.where, template, parameters)


@dataclass(frozen=True)
class Nest:
    """All that a nested type may consult to draw its blueprint."""

    me: Instance
    where: Location
    bundle: Bundle
    template: Template | None
    uses: Sequence[Instance]
    members: Sequence[str]
    """The names in the nested stack now, those most worth keeping first."""
    live_size: int | None
    keep_size: bool
    new_name: Callable[[], str]


class NestedType(ResourceType, ABC):
    @abstractmethod
    def blueprint(self, nest: Nest) -> Blueprint: ...


class TemplateResource(NestedType):
    """A child template. Its parameters are the properties, and its outputs the attributes."""

    name = "template"

    def check(self, given: Any, where: Location) -> Properties:
        if isinstance(given := opened(given), Marked) and given.unknown:
            return {_ALL_UNKNOWN: given}
        return where.mapping(given, "The properties")

    def forcing(self, properties: Properties, changed: Collection[str]) -> set[str]:
        return set()

    def blueprint(self, nest: Nest) -> Blueprint:
        assert nest.template is not None
        declared, given = nest.template.parameters, nest.me.properties
        if _ALL_UNKNOWN in given:
            given = dict.fromkeys(declared, given[_ALL_UNKNOWN])
        where, problems = nest.where / "properties", Problems()
        for name in given:
            with problems.gathered():
                if name not in declared:
                    what = f"{nest.template.where.file} has no parameter '{name}'."
                    raise (where / name).error("unknown-property", what, suggest(name, declared))
        problems.raise_any()
        defaults = nest.bundle.environment.parameter_defaults
        return Blueprint.of(nest.template, bind(declared, given, defaults, where))

    def reference(self, me: Instance) -> Any:
        if "OS::stack_id" in me.attributes:
            return self.read(me, "OS::stack_id")
        return me.physical_id

    def attribute_names(self, me: Instance) -> Collection[str]:
        return list(me.attributes)

    def attribute(self, me: Instance, name: str, path: Sequence[Any]) -> Any:
        if name.startswith("resource."):
            return reach_inside(me, name, path, lambda children, key: children[key])
        return super().attribute(me, name, path)

    def read(self, me: Instance, name: str) -> Any:
        if error := select(me.attributes, [name, "error"]):
            raise Unacceptable(f"The child's output '{name}' has no value: {error}")
        return select(me.attributes, [name, "value"])


_ALL_UNKNOWN = ""


def reach_inside(
    me: Instance,
    name: str,
    path: Sequence[Any],
    pick: Callable[[Mapping[str, Instance], str], Instance],
) -> Any:
    """Read `resource.KEY` or `resource.KEY.ATTRIBUTE` from the nested stack."""
    _, key, *rest = name.split(".", 2)
    if (children := me.children()) is None:
        return UNKNOWN
    try:
        child = pick(children, key)
    except (LookupError, ValueError):
        raise Unacceptable(f"There is no nested resource '{key}'.", "Check its name.") from None
    attribute = [*rest, *path]
    return child.attribute(str(attribute[0]), attribute[1:]) if attribute else child.reference
