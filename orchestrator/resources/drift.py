"""Finds the drift of any type's objects: first it reads them, and then it compares each one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.listings import Listable
from orchestrator.language.values import reveal

from .base import CloudType, Phase, Seen, Target
from .comparison import property_differences
from .contract.protocols import (
    Association,
    ComparesProperties,
    DetectsDrift,
    ListsObjects,
    SharesListings,
)
from .differences import MISSING, NOT_IN_CLOUD, Difference, Drift, broken

MOST_READ_ALONE = 3
"""Up to this many objects that a stack's listing lacks are read singly, not by listing all."""
_NOT_SHOWN = "The cloud does not show it in a form that can be compared."
_AT_CREATE = "It is used only to create the object, which does not show it."


def is_listed(kind: object) -> bool:
    """Whether a scan reads the type's objects together, rather than one by one."""
    return isinstance(kind, DetectsDrift | ListsObjects)


def listed_as(kind: object, physical_id: str) -> Sequence[tuple[Listable, str]]:
    """Where shared listings show an object. Empty if only its own read can."""
    return kind.listed_as(physical_id) if isinstance(kind, SharesListings) else ()


@dataclass
class Findings:
    """What a scan found out about objects of one type."""

    differences: dict[str, list[Difference]] = field(default_factory=dict)
    """By row id. An object that is changing is left out."""
    unwatched: dict[str, str] = field(default_factory=dict)
    """The properties that a template sets and that were not read back, each with the reason."""

    def add(self, kind: CloudType, target: Target, seen: Seen) -> None:
        """Compare one object that was read."""
        if (differences := compare(kind, target, seen)) is None:
            return
        self.differences[target.row_id] = differences
        if seen.phase is not Phase.FAILED and not isinstance(kind, Association):  # its id says all
            read = {*(seen.properties or ()), *(it.what for it in differences)}
            self.unwatched |= _unwatched(kind, target, read)


def find_drift(kind: CloudType, targets: Sequence[Target]) -> Findings:
    """Read and compare objects of one type, stack and region."""
    if isinstance(kind, DetectsDrift | ComparesProperties):
        return _found_by_type(kind, targets)
    listing = kind.list_objects(targets) if isinstance(kind, ListsObjects) else {}
    return compare_with_listing(kind, targets, listing)


def compare_with_listing(
    kind: CloudType, targets: Sequence[Target], listing: Mapping[str, Json]
) -> Findings:
    """Compare each target with its object. `listing` may hold any other objects too."""
    found, lists = Findings(), kind if isinstance(kind, ListsObjects) else None
    for target in targets:
        listed = listing.get(target.id)
        if lists and listed and (seen := lists.read_listed(listed, target)):
            found.add(kind, target, seen)
        # A listing may skip objects, so only the object's own 404 shows that it is gone.
        elif (listing and target.is_missing) or (seen := kind.observe(target)) is None:
            found.differences[target.row_id] = [MISSING]
        elif not lists or seen.properties is not None or seen.phase is Phase.FAILED:
            found.add(kind, target, seen)
    return found


def compare(kind: CloudType, target: Target, seen: Seen) -> list[Difference] | None:
    """Return how one object differs from its definition, or None while it is changing."""
    if seen.phase is Phase.BUSY:
        return None
    if seen.phase is Phase.FAILED:
        return list(seen.differences) or [broken(seen.detail)]
    return [*seen.differences, *property_differences(kind, target, seen.properties or {})]


def unmet_properties(kind: CloudType, target: Target) -> set[str]:
    """For an adoption, return the properties of which the object lacks something."""
    if isinstance(kind, ComparesProperties):
        return set(kind.differing_properties(target))
    actual = read_properties(kind, target)
    return {it.what for it in property_differences(kind, target, actual, allows_extras=True)}


def read_properties(kind: CloudType, target: Target) -> Mapping[str, Any]:
    """Return the properties that one object has now, as far as its type reads them back."""
    seen = kind.observe(target)
    if seen and seen.properties is None and isinstance(kind, ListsObjects):
        listed = kind.list_objects([target]).get(target.id)
        seen = kind.read_listed(listed, target) if listed else None
    return (seen and seen.properties) or {}


def _unwatched(kind: CloudType, target: Target, read: Collection[str]) -> dict[str, str]:
    specs = kind.properties
    return {
        name: kind.why_unwatched.get(name) or (_NOT_SHOWN if specs[name].in_place else _AT_CREATE)
        for name, value in target.properties.items()
        if name in specs and name not in read and value not in (specs[name].default, "", [], {})
        if kind.why_unwatched.get(name) != NOT_IN_CLOUD
    }


def _found_by_type(kind: CloudType, targets: Sequence[Target]) -> Findings:
    """Ask a plug-in's type that does its own comparing."""
    listed = kind.detect_drift(targets) if isinstance(kind, DetectsDrift) else {}
    found = {it.row_id: _ask_type(kind, it, listed) for it in targets}
    return Findings({row_id: list(it) for row_id, it in found.items() if it is not None})


def _ask_type(kind: CloudType, target: Target, listed: Drift) -> Sequence[Difference] | None:
    if not isinstance(kind, ComparesProperties):
        if target.id in listed:
            return listed[target.id]
        return [MISSING] if target.is_missing or kind.observe(target) is None else None
    if (seen := kind.observe(target)) is None:
        return [MISSING]
    if seen.phase in (Phase.BUSY, Phase.FAILED):
        return compare(kind, target, seen)
    return [*(listed.get(target.id) or ()), *_named_by_type(kind, target, seen)]


def _named_by_type(kind: CloudType, target: Target, seen: Seen) -> list[Difference]:
    """The differences of a type that says only which properties differ."""
    assert isinstance(kind, ComparesProperties)
    attributes = {**target.attributes, **reveal(seen.attributes or {})}
    return [
        Difference(
            name,
            "as in the template",
            "other",
            "changed",
            is_repairable=kind.can_repair(name, target.properties),
        )
        for name in sorted(kind.differing_properties(replace(target, attributes=attributes)))
    ]
