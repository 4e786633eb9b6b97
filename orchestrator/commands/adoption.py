"""Checks, before anything is adopted, that an export can be adopted with a template."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from django.urls.converters import UUIDConverter

from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.datatypes.status import Action, State
from orchestrator.engine.plan.plans import Planned
from orchestrator.language.values import reveal
from orchestrator.models import Project, Resource, Stack
from orchestrator.resources.base import CloudType
from orchestrator.resources.registry import names_of


def is_free(stack_id: str) -> bool:
    is_uuid = re.fullmatch(UUIDConverter.regex, stack_id)
    return bool(is_uuid) and not Stack.objects.filter(id=stack_id).exists()


def faults(
    exported: Mapping[str, Any], outline: Sequence[Planned], project: Project
) -> Iterator[str]:
    yield from _mismatches(exported, outline)
    entries = dict(_entries(exported))
    for path, entry in entries.items():
        if _was_never_made(entry):
            yield f"'{path}' was never made. Take it out of both the template and the data."
    yield from rival_claims(set(_managed_ids(exported, outline)), project)


def _mismatches(
    exported: Mapping[str, Any], outline: Sequence[Planned], at: str = ""
) -> Iterator[str]:
    """Yield an error for each resource that is in only one of the export and the template.

    A group's members are not compared, since a group adopts whichever it is given.
    """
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
            yield from _mismatches(inside, each.inside, f"{at}{name}{PATH_SEPARATOR}")


def rival_claims(
    wanted: Collection[str | None], project: Project, root_id: str = ""
) -> Iterator[str]:
    """Yield an error for each object that another stack still owns.

    If two stacks owned an object, deleting either would take it from the other.
    """
    held = Resource.objects.filter(root__project=project, deleted_at=None, external=False)
    held = held.exclude(root_id=root_id)
    in_cloud = held.filter(implementation__in=names_of(CloudType)).exclude(physical_id="")
    for shown, secret_id, stack in in_cloud.values_list("physical_id", "secret_id", "root__name"):
        if reveal(secret_id or shown) in wanted:
            yield f"The stack '{stack}' still holds {shown}. Abandon that stack first."


def _was_never_made(entry: Mapping[str, Any]) -> bool:
    """Whether an exported resource was never created. Heat exports a nested one as `{}`."""
    failed_early = entry.get("status") == State.FAILED and entry.get("resource_id", "") is None
    return not entry or entry.get("action") == Action.INIT or failed_early


def _entries(exported: Mapping[str, Any], at: str = "") -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Yield every exported resource, at any depth, with its path."""
    for name, entry in exported.items():
        yield at + name, entry
        yield from _entries(entry.get("resources") or {}, f"{at}{name}{PATH_SEPARATOR}")


def _managed_ids(exported: Mapping[str, Any], outline: Sequence[Planned]) -> Iterator[str | None]:
    """Yield the id of each exported resource that the template does not make external."""
    planned = {name: it for it in outline for name in it.names}
    for name, entry in exported.items():
        each = planned.get(name) or next(iter(outline), None)  # a sample stands for any member
        if each is None or each.desired.external_id is None:
            yield entry.get("resource_id")
        yield from _managed_ids(entry.get("resources") or {}, each.inside if each else ())
