"""What a type's schema tells its users. The API and the dashboard both describe types from this."""

import inspect
from collections.abc import Mapping

from . import schema
from .base import ResourceType

_KINDS: dict[type, tuple[str, str]] = {
    schema.String: ("string", "string"),
    schema.Integer: ("integer", "number"),
    schema.Number: ("number", "number"),
    schema.Boolean: ("boolean", "boolean"),
    schema.List: ("list", "comma_delimited_list"),
    schema.Map: ("map", "json"),
    schema.Property: ("any", "json"),
}


def description_of(kind: ResourceType) -> str:
    return inspect.getdoc(kind) or ""


def current(specs: Mapping[str, schema.Property]) -> dict[str, schema.Property]:
    return {name: it for name, it in specs.items() if it.takes_effect and not it.successor}


def attributes_of(kind: ResourceType) -> dict[str, str]:
    return {name: doc for name, doc in kind.attributes.items() if name not in kind.old_attributes}


def kind_of(spec: schema.Property) -> tuple[str, str]:
    """Heat's name for the property's type, and the matching parameter type."""
    return next(names for base, names in _KINDS.items() if isinstance(spec, base))
