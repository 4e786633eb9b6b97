"""Compares properties by what they mean: references by identity, and absent as the default."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from orchestrator.language.values import is_known, opened, reveal, select

from .schema import List, Map, Property, String

Identify = Callable[[str, str], str | None]
"""From a kind of object and a name or id, to its id. None if that cannot be told."""


@dataclass(frozen=True)
class Reference:
    """A name or id that a property gives for an object in the cloud."""

    kind: str
    value: Any
    """It may be secret."""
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
    """Those that are known and not empty."""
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
    """Of two known, revealed values. `shown` is the attribute `show` of the object made from `old`.

    To write down what the cloud chose, such as a floating IP's address, changes nothing.
    """
    if spec.shown_as and _is_empty(spec, old) and not _is_empty(spec, new):
        old = select(reveal(shown), spec.shown_as)
    return _text(canonical(spec, old, identify)) == _text(canonical(spec, new, identify))


def canonical(spec: Property, value: Any, identify: Identify) -> Any:
    """Of a known, revealed value. None if it says no more than leaving the property out."""
    if _is_empty(spec, value):
        if spec.implied is None:
            return None
        value = spec.implied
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
    """A value that is unknown, or that the schema does not describe, stays as it is."""
    fields = dict(values)
    for name, spec in schema.items():
        if is_known(value := fields.get(name, spec.default)):
            fields[name] = canonical(spec, value, identify)
    return {name: value for name, value in fields.items() if value is not None}


def _is_empty(spec: Property, value: Any) -> bool:
    if spec.required or spec.default or spec.empty_is_a_value or type(spec) is Property:
        return value is None
    is_blank_list = isinstance(spec, List) and isinstance(spec.of, String) and not any(value or ())
    return is_blank_list or value in (None, "", [], {})


def _text(value: Any) -> str:
    """Equal only for values that are equal as JSON, where true is not 1."""
    return json.dumps(value, sort_keys=True)
