"""Why an export's resources cannot be adopted, as far as that shows before any is taken."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .engine.graph import PATH_SEPARATOR
from .engine.plans import Planned
from .models import Project, Resource
from .resources.base import CloudType
from .resources.registry import names_of


def mismatches(
    exported: Mapping[str, Any], outline: Sequence[Planned], at: str = ""
) -> Iterator[str]:
    """A group takes whatever members it is given."""
    planned = {it.names[0]: it for it in outline}
    for name in exported:
        if name not in planned:
            what = f"The template makes no '{at}{name}', which would be left in no stack."
            yield f"{what} Add it, or take it out of the data to adopt."
    for name, each in planned.items():
        if name not in exported:
            what = f"The data to adopt has nothing for '{at}{name}'."
            yield f"{what} Add it, or take it out of the template."
        elif each.blueprint and each.blueprint.is_known and not each.blueprint.member:
            inside = exported[name].get("resources") or {}
            yield from mismatches(inside, each.inside, f"{at}{name}{PATH_SEPARATOR}")


def rival_claims(exported: Mapping[str, Any], project: Project) -> Iterator[str]:
    """Deleting either of two stacks that held an object would take it from the other."""
    wanted = set(_ids(exported))
    held = Resource.objects.filter(root__project=project, deleted_at=None, external=False)
    in_cloud = held.filter(implementation__in=names_of(CloudType)).exclude(physical_id="")
    for physical_id, stack in in_cloud.values_list("physical_id", "root__name"):
        if physical_id in wanted:
            yield f"The stack '{stack}' still holds {physical_id}. Abandon that stack first."


def _ids(exported: Mapping[str, Any]) -> Iterator[str | None]:
    for entry in exported.values():
        yield entry.get("resource_id")
        yield from _ids(entry.get("resources") or {})
