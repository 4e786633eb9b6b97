"""Evaluates one stack's definitions. The planner and the runner differ only in what they know."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from orchestrator.language.bundle import Bundle
from orchestrator.language.document import Location
from orchestrator.language.expressions import evaluate, resources_named
from orchestrator.language.limits import Limits, how_to_raise
from orchestrator.language.problems import Unacceptable, suggest
from orchestrator.language.template import Definition, Template
from orchestrator.language.values import Marked, is_known, reveal
from orchestrator.resources.base import Instance, Properties, ResourceType
from orchestrator.resources.nesting import Blueprint
from orchestrator.resources.registry import resolve_type


@dataclass(frozen=True)
class Wanted:
    """A definition with its type found and its properties evaluated and checked."""

    definition: Definition
    type: ResourceType
    template: Template | None
    properties: Properties


@dataclass(frozen=True)
class Identity:
    stack_id: Any
    stack_name: Any
    project_id: str


class Frame:
    def __init__(
        self,
        bundle: Bundle,
        blueprint: Blueprint,
        identity: Identity,
        instance: Callable[[str], Instance],
    ) -> None:
        self.bundle, self.blueprint, self.instance = bundle, blueprint, instance
        self._parameters = {
            **blueprint.parameters,
            "OS::stack_id": identity.stack_id,
            "OS::stack_name": identity.stack_name,
            "OS::project_id": identity.project_id,
        }
        # Keyed by definition, so that a group pays for one member however many it has.
        self._wanted: dict[Definition, Wanted] = {}
        self._needs: dict[Definition, list[str]] = {}

    def type_of(self, definition: Definition) -> tuple[ResourceType, Template | None]:
        return resolve_type(definition.type, definition.where / "type", self.bundle)

    def wanted(self, definition: Definition) -> Wanted:
        """Ask only once all that the definition needs is in place."""
        if definition not in self._wanted:
            kind, template = self.type_of(definition)
            where = definition.where / "properties"
            properties = kind.check(self.evaluate(definition.properties, where), where)
            self._wanted[definition] = Wanted(definition, kind, template, properties)
        return self._wanted[definition]

    def evaluate(self, expression: Any, where: Location) -> Any:
        value = evaluate(expression, self)
        with where.blamed():
            _check_size(value, self.limits)
        return value

    def needs(self, name: str) -> list[str]:
        definition = self.blueprint.definitions[name]
        if definition not in self._needs:
            named = [(other, definition.where / "depends_on") for other in definition.depends_on]
            found: dict[str, None] = {}
            for expression, where in [*named, *resources_named(definition.properties)]:
                if next(resources_named(expression), None):
                    what = "The name of a resource cannot come from another resource."
                    raise where.error("bad-call", what, "Write the name, or use a parameter.")
                other = reveal(evaluate(expression, self))
                if isinstance(other, str):  # anything else is refused when the call is made
                    with where.blamed():
                        found[self._existing(other)] = None
            self._needs[definition] = list(found)
        return self._needs[definition]

    def order(self, names: Iterable[str]) -> list[str]:
        """The names, each after those it needs."""
        try:
            return list(TopologicalSorter({it: self.needs(it) for it in names}).static_order())
        except CycleError as error:
            cycle = error.args[1][::-1]
            what = f"These resources wait for each other: {' needs '.join(cycle)}."
            advice = "Remove one depends_on, get_resource or get_attr between them."
            raise self.blueprint.definitions[cycle[0]].where.error("cycle", what, advice) from None

    # What the template's functions see:

    @property
    def limits(self) -> Limits:
        return self.bundle.limits

    def parameter(self, name: str) -> Any:
        if name not in self._parameters:
            what, advice = f"There is no parameter '{name}'.", suggest(name, self._parameters)
            raise Unacceptable(what, advice, code="unknown-parameter")
        return self._parameters[name]

    def reference(self, resource: str) -> Any:
        return self.instance(self._existing(resource)).reference

    def attribute(self, resource: str, name: str, path: Sequence[Any]) -> Any:
        return self.instance(self._existing(resource)).attribute(name, path)

    def attributes(self, resource: str) -> Mapping[str, Any]:
        instance = self.instance(self._existing(resource))
        names = instance.type.attribute_names(instance)
        return {name: instance.type.read(instance, name) for name in names}

    def file(self, name: str, where: Location) -> str:
        return self.bundle.source.files[self.bundle.locate(name, where)]

    def _existing(self, name: str) -> str:
        if name not in (names := self.blueprint.definitions):
            what = f"There is no resource '{name}'."
            raise Unacceptable(what, suggest(name, names), code="unknown-resource")
        return name


def _check_size(value: Any, limits: Limits) -> None:
    """A chain of resources can double a value at every step."""
    level, nodes, characters = [value], 0, 0
    for _ in range(limits.yaml_depth):
        level = [it.value if isinstance(it, Marked) and is_known(it) else it for it in level]
        containers = [it for it in level if isinstance(it, dict | list)]
        nodes += sum(map(len, containers))
        characters += sum(len(it) for it in level if isinstance(it, str))
        for limit, size in (("yaml_nodes", nodes), ("request_bytes", characters)):
            if size > getattr(limits, limit):
                raise Unacceptable("This value is too large.", how_to_raise(limit), code="too-big")
        if not containers:
            return
        level = [
            item for it in containers for item in (it.values() if isinstance(it, dict) else it)
        ]
    raise Unacceptable("This value nests too deeply.", how_to_raise("yaml_depth"), code="too-big")
