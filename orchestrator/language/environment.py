"""Environment files: parameter values, and aliases for resource types."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .document import Document, Location

_SECTIONS = ("parameters", "parameter_defaults", "resource_registry")
_LACKING = ("parameter_merge_strategies", "encrypted_param_names", "event_sinks")


@dataclass(frozen=True)
class Alias:
    target: str
    where: Location


@dataclass
class Environment:
    parameters: dict[str, Any] = field(default_factory=dict)
    parameter_defaults: dict[str, Any] = field(default_factory=dict)
    registry: dict[str, Alias] = field(default_factory=dict)
    origins: dict[str, Location] = field(default_factory=dict)
    """Where each of the `parameters` is written."""


def merge_environments(documents: Iterable[Document]) -> Environment:
    """Later files win, key by key."""
    merged = Environment()
    for document in documents:
        top = Location(document)
        written = top.mapping(document.data, "An environment", _SECTIONS, _LACKING)
        parameters, defaults, registry = (
            (top / title).mapping(written.get(title), f"'{title}'") for title in _SECTIONS
        )
        merged.parameters |= parameters
        merged.origins |= {name: top / "parameters" / name for name in parameters}
        merged.parameter_defaults |= defaults
        for name, target in registry.items():
            where = top / "resource_registry" / name
            if "*" in name or name == "base_url" or not isinstance(target, str):
                raise where.unsupported(f"the registry entry '{name}'")
            merged.registry[name] = Alias(target, where)
    return merged
