"""A stack's environments as one, in the form in which Heat stores and shows it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .bundle import Bundle
from .coercion import JSON, LIST, NUMBER, STRING, Kind
from .environment import Offers
from .parameters import Parameter
from .problems import TemplateError
from .registry import Alias, names_a_template

_KINDS: dict[type, Kind] = {dict: JSON, list: LIST, str: STRING}


def flatten(bundle: Bundle) -> dict[str, Any]:
    """Its paths are keys of the bundle's files, so it means the same wherever it is put."""
    environment = bundle.environment
    environment.problems.raise_any()

    def values(section: Offers) -> dict[str, Any]:
        merged = {}
        for name, offers in section.items():
            # One that only a child declares is merged by the look of its value.
            alike = Parameter(name, offers[-1].where, _KINDS.get(type(offers[-1].value), NUMBER))
            if offer := environment.offer(bundle.main.parameters.get(name, alike), section):
                merged[name] = offer.value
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
    }


def overlay(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Two flat environments as one. Values are replaced whole, and registries are merged."""

    def merged(old: Any, new: Any) -> Any:
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return new
        return old | {key: merged(old.get(key), item) for key, item in new.items()}

    return {
        **{it: under[it] | over[it] for it in ("parameters", "parameter_defaults")},
        "resource_registry": merged(under["resource_registry"], over["resource_registry"]),
    }
