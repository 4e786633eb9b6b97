"""Tracks which objects the names in a resource's properties refer to.

A name can move to another object, such as a newer image. So a row stores the id that each name had
when the resource was created or updated.
"""

from collections.abc import Iterator

from orchestrator.language.values import reveal, select, taint
from orchestrator.resources.base import Properties, ResourceType
from orchestrator.resources.meaning import Identify, references

from .records import ResourceRecord


def as_seen_by(row: ResourceRecord, identify: Identify) -> Identify:
    """Wrap `identify` so that the names in the row's properties resolve to their recorded ids.

    Other names resolve to what they mean now.
    """
    recorded, held = _as_shown(row) | _recorded(row), _keys(row.type, row.properties)

    def seen_by_row(kind: str, name: str) -> str | None:
        known = recorded.get((kind, name))
        return known if known and (kind, name) in held else identify(kind, name) or known

    return seen_by_row


def recorded_id(row: ResourceRecord, kind: str, name: str) -> str | None:
    return _recorded(row).get((kind, name))


def unidentified(
    row: ResourceRecord, new: Properties, identify: Identify
) -> Iterator[tuple[str, str]]:
    """The kinds and names that must be looked up before the row can be compared with `new`."""
    keys = _keys(row.type, row.properties) ^ _keys(row.type, new)
    seen_by_row = as_seen_by(row, identify) if keys else identify
    return (key for key in sorted(keys) if seen_by_row(*key) is None)


def record(row: ResourceRecord, new: Properties, identify: Identify) -> None:
    """Record the ids of the names in `new`.

    Call it before the row takes those properties. A former name of an object that is still in use
    is kept too.
    """
    if not (keys := _keys(row.type, new)):
        return
    seen_by_row = as_seen_by(row, identify)
    ids = {key: seen_by_row(*key) for key in keys}
    former = {key: seen_by_row(*key) for key in (*_recorded(row), *_keys(row.type, row.properties))}
    ids = {key: found for key, found in former.items() if found in ids.values()} | ids
    listed = [[*key, found] for key, found in sorted(ids.items()) if found not in (None, key[1])]
    if listed or "referents" in row.provenance:
        row.provenance["referents"] = taint(listed, [row.properties, new])


def _recorded(row: ResourceRecord) -> dict[tuple[str, str], str]:
    referents = reveal(row.provenance.get("referents", []))
    return {(kind, name): found for kind, name, found in referents}


def _as_shown(row: ResourceRecord) -> dict[tuple[str, str], str]:
    """Read the ids from the object's attributes, for adopted or old rows that recorded none."""
    found = {}
    for reference in references(row.type.properties, row.properties):
        name, *inner = reference.path
        path = row.type.properties[str(name)].shown_as
        if path and not inner and name not in row.unapplied:
            found[reference.key] = reveal(select(row.attributes, ["show", *path]))
    return {key: it for key, it in found.items() if it}


def _keys(kind: ResourceType, properties: Properties) -> set[tuple[str, str]]:
    """Return the (kind, name) of each reference, including implied ones such as the security
    group "default".
    """
    implied = {name: it.implied for name, it in kind.properties.items() if it.implied}
    given = {name: value for name, value in properties.items() if value}
    return {it.key for it in references(kind.properties, implied | given)}
