"""From the name of a type, as a template writes it, to the code that implements it."""

import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from orchestrator.language.bundle import Bundle
from orchestrator.language.document import Location
from orchestrator.language.problems import TemplateError, closest
from orchestrator.language.registry import Alias, Registry, names_a_template
from orchestrator.language.template import Template

from .base import ResourceType
from .facades import check_provider
from .missing import MissingType
from .nesting import TemplateResource
from .plugins import instantiate

logger = logging.getLogger(__name__)

ENTRY_POINT_GROUP = "hearth.resource_types"
MOST_ALIASES_FOLLOWED = 100
_ALWAYS_FILES = (".yaml", ".template")
_TEMPLATE_RESOURCE = TemplateResource()
_missing = cache(MissingType)


@cache
def installed_types() -> Mapping[str, ResourceType]:
    """Each entry point names a list of classes. Hearth's own types register the same way."""
    entries = entry_points(group=ENTRY_POINT_GROUP)
    return {name: kind for entry in entries for name, kind in _types_in(entry).items()}


def _types_in(entry: EntryPoint) -> dict[str, ResourceType]:
    """Load one entry point's types.

    A broken plug-in is logged and skipped, so other stacks work.
    """
    try:
        return {kind.name: instantiate(kind) for kind in entry.load()}
    except Exception as error:
        logger.error("The resource types of %s could not be loaded: %s", entry.value, repr(error))
        return {}


@cache
def _new_names() -> Mapping[str, str]:
    renamed = {kind.formerly: name for name, kind in installed_types().items() if kind.formerly}
    neutron = (name for name in installed_types() if name.startswith("OS::Neutron::"))
    return renamed | {name.replace("Neutron", "Quantum"): name for name in neutron}


def names_of(base: type) -> list[str]:
    return [name for name, kind in installed_types().items() if isinstance(kind, base)]


def implementation(name: str) -> ResourceType:
    """The type that a stored resource was made with."""
    if name == TemplateResource.name:
        return _TEMPLATE_RESOURCE
    return installed_types().get(name) or _missing(name)


@dataclass(frozen=True)
class Resolver:
    """Finds the types of one stack's resources."""

    bundle: Bundle
    registry: Registry
    enclosing_files: Collection[str]
    """The templates that enclose this stack.

    Aliases to them are skipped, so that a template which replaces a type can use the real one.
    """

    def resolve(
        self, type_name: str, resource: str, where: Location
    ) -> tuple[ResourceType, Template | None]:
        kind, template = self._resolve(type_name, resource, where)
        if template and self.registry.overrides(type_name, resource):
            self._check_against_facade(template, type_name, where)
        return kind, template

    def _check_against_facade(self, template: Template, type_name: str, where: Location) -> None:
        """Check that a per-resource template can stand in for the type's usual template."""
        try:
            _, facade = self._resolve(type_name, "", where)
        except TemplateError:  # the type has no general mapping
            return
        if facade:
            preset = self.bundle.environment.parameter_defaults
            check_provider(template, facade, type_name, where, preset)

    def _resolve(
        self, type_name: str, resource: str, where: Location
    ) -> tuple[ResourceType, Template | None]:
        name, where = self._unalias(type_name, resource, where)
        if new := _new_names().get(name):
            where.warn("old-spelling", f"'{name}' is outdated.", f"Use '{new}'.")
        if kind := installed_types().get(new or name):
            return kind, None
        if names_a_template(name):
            return _TEMPLATE_RESOURCE, self.bundle.template(self.bundle.locate(name, where))
        advice = "Map it to a template in an environment, or install a plug-in that has it."
        # Type names share long prefixes, so only a very close match suggests a typo.
        if meant := closest(name, [*installed_types(), *self.registry.aliases], cutoff=0.9):
            advice = f"Did you mean '{meant}'?"
        what, heat = f"Hearth has no resource type '{name}'.", f"Resource Type ({name})"
        raise where.error("unknown-type", what, advice, f"The {heat} could not be found.")

    def fewest_resources(self, template: Template, counted: dict[str, int]) -> int:
        """A lower bound on the resources in a template and its children, without planning them.

        It catches nesting that multiplies, such as ten stacks of ten stacks of ten.
        """
        if (file := template.where.file) not in counted and len(
            self.enclosing_files
        ) <= self.bundle.limits.nesting:
            inner = replace(self, enclosing_files={*self.enclosing_files, file})
            certain = [it for it in template.resources.values() if it.condition is None]
            counted[file], total = 0, len(certain)
            for definition in certain if not self.registry.resources else ():
                with suppress(TemplateError):  # the plan reports it
                    _, child = inner.resolve(definition.type, "", definition.at("type"))
                    total += inner.fewest_resources(child, counted) if child else 0
            counted[file] = total
        return counted.get(file, 0)

    def _unalias(self, name: str, resource: str, where: Location) -> tuple[str, Location]:
        followed: list[Alias] = []
        while len(followed) < MOST_ALIASES_FOLLOWED and not name.endswith(_ALWAYS_FILES):
            usable = (it for it in self._usable(name, resource) if it[0] not in followed)
            if (match := next(usable, None)) is None:
                break
            followed.append(match[0])
            name, where = match[1], match[0].where
        return name, where

    def _usable(self, name: str, resource: str) -> Iterator[tuple[Alias, str]]:
        for alias, target in self.registry.matches(name, resource):
            if names_a_template(target):
                if self.bundle.locate(target, alias.where) not in self.enclosing_files:
                    yield alias, target
            # Skip a wildcard whose target does not exist.
            elif not alias.is_wildcard or self._exists(target, resource):
                yield alias, target

    def _exists(self, name: str, resource: str) -> bool:
        return name in installed_types() or any(self.registry.matches(name, resource))
