"""Compares properties by meaning: references by id, and an absent value as its default."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from orchestrator.language.values import is_known, opened, reveal, select

from .schema import List, Map, Property, String

Identify = Callable[[str, str], str | None]
"""Resolves (kind of object, name or id) to an id, or to None if it cannot."""
_SHAPES = {String: str, List: list, Map: dict}


@dataclass(frozen=True)
class Reference:
    """A name or id that a property gives for an object in the cloud."""

    kind: str
    value: Any
    """The name or id, which may be marked secret."""
    path: tuple[str | int, ...]

    @property
    def name(self) -> str:
        return str(reveal(self.value))

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.name


def references(
    schema: Mapping[str, Property], values: Mapping[str, Any], path: tuple[str | int, ...] = ()
) -> Iterator[Reference]:
    """The references to cloud objects in these properties, skipping unknown and empty ones."""
    for name, value in values.items():
        if name in schema:
            yield from _references_in(schema[name], value, (*path, name))


def _references_in(spec: Property, value: Any, path: tuple[str | int, ...]) -> Iterator[Reference]:
    if isinstance(spec, String):
        if spec.refers_to and is_known(value) and reveal(value):
            yield Reference(spec.refers_to, value, path)
    elif isinstance(spec, List) and isinstance(items := opened(value), list):
        for index, item in enumerate(items):
            yield from _references_in(spec.of, item, (*path, index))
    elif isinstance(spec, Map) and spec.fields and isinstance(fields := opened(value), dict):
        yield from references(spec.fields, fields, path)


def means_the_same(spec: Property, old: Any, new: Any, shown: Any, identify: Identify) -> bool:
    """Whether two known, revealed values of a property are equivalent.

    `shown` is the `show` attribute of the object made from `old`. Setting a property to what the
    cloud had chosen, such as a floating IP's address, is not a change.
    """
    if spec.shown_as and _is_empty(spec, old) and not _is_empty(spec, new):
        old = select(reveal(shown), spec.shown_as)
    return _text(canonical(spec, old, identify)) == _text(canonical(spec, new, identify))


def canonical(spec: Property, value: Any, identify: Identify) -> Any:
    """Normalise a known, revealed value. None if it is equivalent to omitting the property."""
    if _is_empty(spec, value):
        if spec.implied is None:
            return None
        value = spec.implied
    if any(isinstance(spec, kind) and not isinstance(value, it) for kind, it in _SHAPES.items()):
        return value  # a cloud may show a value in another shape than the template's
    if isinstance(spec, String) and spec.refers_to:
        return identify(spec.refers_to, value) or value
    if isinstance(spec, List):
        items = (canonical(spec.of, item, identify) for item in value)
        value = [item for item in items if item is not None]
        if spec.is_set:
            value = [json.loads(text) for text in sorted(set(map(_text, value)))]
    elif isinstance(spec, Map) and spec.fields is not None:
        value = canonical_fields(spec.fields, value, identify)
    value = spec.canonical(value)
    return None if _is_empty(spec, value) else value


def canonical_fields(
    schema: Mapping[str, Property], values: Mapping[str, Any], identify: Identify
) -> dict[str, Any]:
    """Normalise a map's fields. Unknown values and keys outside the schema are left as they are."""
    fields = dict(values)
    for name, spec in schema.items():
        if is_known(value := fields.get(name, spec.default)):
            fields[name] = canonical(spec, value, identify)
    return {name: value for name, value in fields.items() if value is not None}


def _is_empty(spec: Property, value: Any) -> bool:
    if spec.required or spec.default or spec.empty_is_a_value or type(spec) is Property:
        return value is None
    is_blank_list = isinstance(spec, List) and isinstance(spec.of, String)
    is_blank_list &= isinstance(value, list) and not any(value)
    return is_blank_list or value in (None, "", [], {})


def _text(value: Any) -> str:
    """A comparison key that follows JSON, where true is not 1."""
    return json.dumps(value, sort_keys=True)
