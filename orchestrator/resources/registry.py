"""From the name of a type, as a template writes it, to the code that implements it."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points

from orchestrator.language.bundle import TEMPLATE_SUFFIXES, Bundle
from orchestrator.language.document import Location
from orchestrator.language.problems import suggest
from orchestrator.language.template import Template

from .base import ResourceType
from .nesting import TemplateResource

ENTRY_POINT_GROUP = "hearth.resource_types"
_TEMPLATE_RESOURCE = TemplateResource()


@cache
def installed_types() -> Mapping[str, ResourceType]:
    """Each entry point names a list of classes. Hearth's own types register the same way."""
    entries = entry_points(group=ENTRY_POINT_GROUP)
    return {kind.name: kind() for entry in entries for kind in entry.load()}


def implementation(name: str) -> ResourceType:
    """The type that a stored resource was made with."""
    return _TEMPLATE_RESOURCE if name == TemplateResource.name else installed_types()[name]


def resolve_type(
    name: str, where: Location, bundle: Bundle
) -> tuple[ResourceType, Template | None]:
    aliases, followed, used_in = bundle.environment.registry, set(), where.file
    while name in aliases and name not in followed:
        followed.add(name)
        alias = aliases[name]
        if _is_file(alias.target) and bundle.locate(alias.target, alias.where) == used_in:
            break  # a template that stands in for a type may itself use the real one
        name, where = alias.target, alias.where
    if name in installed_types():
        return installed_types()[name], None
    if _is_file(name):
        return _TEMPLATE_RESOURCE, bundle.template(bundle.locate(name, where))
    what = f"Hearth has no resource type '{name}'."
    raise where.error("unknown-type", what, suggest(name, [*installed_types(), *aliases]))


def _is_file(name: str) -> bool:
    return name.lower().endswith(TEMPLATE_SUFFIXES)
