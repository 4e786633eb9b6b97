"""Merges a stack's environments into one, in the form that Heat stores and shows."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .bundle import Bundle
from .coercion import JSON, LIST, NUMBER, STRING, Kind
from .environment import ENCRYPTED, Assignments
from .parameters import Parameter
from .problems import TemplateError
from .registry import Alias, names_a_template

_KINDS: dict[type, Kind] = {dict: JSON, list: LIST, str: STRING}


def flatten(bundle: Bundle) -> dict[str, Any]:
    """The merged environment.

    Its paths are keys of the bundle's files, so they do not depend on where it is stored.
    """
    environment = bundle.environment
    environment.problems.raise_any()

    def values(section: Assignments) -> dict[str, Any]:
        merged = {}
        for name, assignments in section.items():
            # If only a child template declares the parameter, guess its type from its value.
            alike = Parameter(
                name, assignments[-1].where, _KINDS.get(type(assignments[-1].value), NUMBER)
            )
            if assignment := environment.assignment(
                bundle.main.parameters.get(name, alike), section
            ):
                merged[name] = assignment.value
        return merged

    def written(entry: Any) -> Any:
        if isinstance(entry, Mapping):
            return {key: written(item) for key, item in entry.items()}
        if not isinstance(entry, Alias):
            return entry
        with suppress(TemplateError):  # an alias that nothing uses may name any file
            if names_a_template(entry.target):
                return bundle.locate(entry.target, entry.where)
        return entry.target

    registry = environment.registry
    return {
        "parameters": values(environment.parameters),
        "parameter_defaults": values(environment.parameter_defaults),
        "resource_registry": written({**registry.aliases, "resources": registry.resources}),
        "event_sinks": [],
        **({ENCRYPTED: sorted(set(environment.encrypted))} if environment.encrypted else {}),
    }


def overlay(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Merge two flattened environments. Parameter values are replaced, and registries merged."""

    def merged(old: Any, new: Any) -> Any:
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return new
        return old | {key: merged(old.get(key), item) for key, item in new.items()}

    encrypted = sorted({*under.get(ENCRYPTED, ()), *over.get(ENCRYPTED, ())})
    return {
        **({ENCRYPTED: encrypted} if encrypted else {}),
        **{it: under[it] | over[it] for it in ("parameters", "parameter_defaults")},
        "resource_registry": merged(under["resource_registry"], over["resource_registry"]),
    }
