"""Finds the drift of any type's objects: first it reads them, and then it compares each one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.language.values import reveal

from .base import CloudType, Phase, Seen, Target
from .comparison import property_differences
from .contract.protocols import ComparesProperties, DetectsDrift, ListsObjects
from .differences import MISSING, Difference, Drift, broken


def is_listed(kind: object) -> bool:
    """Whether a scan reads the type's objects together, rather than one by one."""
    return isinstance(kind, DetectsDrift | ListsObjects)


def find_drift(kind: CloudType, targets: Sequence[Target]) -> dict[str, list[Difference]]:
    """Return the differences of objects of one type, stack and region, by row id.

    An object that is changing is left out.
    """
    listed: Drift = {}
    if isinstance(kind, DetectsDrift):
        listed = kind.detect_drift(targets)
    elif isinstance(kind, ListsObjects):
        listed = compare_listed(kind, targets, kind.list_objects(targets))
    found = {it.row_id: _drift_of(kind, it, listed) for it in targets}
    return {row_id: list(it) for row_id, it in found.items() if it is not None}


def compare_listed(
    kind: CloudType, targets: Sequence[Target], objects: Mapping[str, Json]
) -> Drift:
    """Compare each target that the listing `objects` holds. It may hold any others too."""
    assert isinstance(kind, ListsObjects)
    present = ((it, kind.read_listed(objects[it.id], it)) for it in targets if it.id in objects)
    return {target.id: compare(kind, target, seen) for target, seen in present if seen}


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


def _drift_of(kind: CloudType, target: Target, listed: Drift) -> Sequence[Difference] | None:
    if target.id in listed and not isinstance(kind, ComparesProperties):
        return listed[target.id]
    if target.is_missing and target.id not in listed and is_listed(kind):
        return [MISSING]
    # A listing may skip objects, so only the object's own 404 shows that it is gone.
    if (seen := kind.observe(target)) is None:
        return [MISSING]
    if isinstance(kind, ComparesProperties) and seen.phase in (Phase.READY, Phase.SUSPENDED):
        return [*(listed.get(target.id) or ()), *_named_by_type(kind, target, seen)]
    if seen.phase is not Phase.FAILED and seen.properties is None and is_listed(kind):
        return None  # only the listing tells how it differs
    return compare(kind, target, seen)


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
