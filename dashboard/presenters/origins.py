"""Finds the source line of a resource, or of the property that its failure mentions."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.conf import settings

from orchestrator.language.bundle import Bundle
from orchestrator.language.document import Location
from orchestrator.language.file_names import common_folder, is_from_a_client, place_by_keys
from orchestrator.language.template import Definition
from orchestrator.language.values import is_secret, leaves
from orchestrator.models import Resource
from orchestrator.resources.nesting import NestedType
from orchestrator.resources.registry import implementation

SHORTEST_TELLING_VALUE = 3


def origin(lineage: Sequence[Resource], reason: str, *, quoting: bool) -> dict[str, Any] | None:
    """The place and the line of text that define a resource; for a group member, its group's.

    None if no stored revision has it.
    """
    resource = lineage[-1]
    for holder in reversed(lineage):
        if found := _definition(holder):
            bundle, definition = found
            where = definition.where
            # Never quote a nested stack's properties: the child may declare them hidden, which only
            # a plan would tell.
            if is_leaf := not isinstance(implementation(resource.implementation), NestedType):
                inside = _properties_in(definition, is_member=holder is not resource)
                where = next((inside / it for it in _named_in(reason, resource)), where)
            [problem] = bundle.presented(where.error("failed", "").problems)
            if _was_rewritten(problem.file, bundle):
                folder = common_folder(bundle.files)
                return {"place": place_by_keys(problem.file, problem.heat_path, folder), "text": ""}
            text = problem.source if quoting and is_leaf else ""
            return {"place": problem.place, "text": text}
    return None


def _was_rewritten(name: str, bundle: Bundle) -> bool:
    """Whether a client parsed the template and sent it as JSON, with lines that no user wrote."""
    is_sent = is_from_a_client(name) or ("://" in name and name in bundle.source.files)
    return is_sent and bundle.files[name].lstrip().startswith("{")


def _definition(resource: Resource) -> tuple[Bundle, Definition] | None:
    """The resource's definition in the newest revision that has it.

    A rollback or an update may have dropped it.
    """
    stack = resource.stack
    numbers = [resource.revision, stack.revision] if stack.has_template else []
    for revision in stack.root.revisions.filter(number__in=numbers).order_by("-number"):
        bundle = Bundle(revision.source, settings.HEARTH_LIMITS)
        written = bundle.template(stack.file).resources if stack.file in bundle.files else {}
        if resource.name in written:
            return bundle, written[resource.name]
    return None


def _properties_in(definition: Definition, *, is_member: bool) -> Location:
    where = definition.at("properties")
    given = definition.properties if is_member and isinstance(definition.properties, dict) else {}
    members = (name for name, it in given.items() if isinstance(it, dict) and "properties" in it)
    return next((where / name / "properties" for name in members), where)


def _named_in(reason: str, resource: Resource) -> Iterator[str]:
    """The properties whose values appear in the failure reason, ignoring secrets and defaults."""
    specs = implementation(resource.implementation).properties
    for name, value in resource.properties.items():
        if not is_secret(value) and (name not in specs or value != specs[name].default):
            words = (it for it in leaves(value) if isinstance(it, str))
            if any(len(it) >= SHORTEST_TELLING_VALUE and it in reason for it in words):
                yield name
