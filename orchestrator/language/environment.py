"""Environment files, merged in order."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

from .coercion import JSON, LIST, NUMBER, STRING
from .document import Document, Location
from .parameters import Parameter
from .problems import Problems, Unacceptable, suggest
from .registry import Registry, extend_registry

_VALUE_SECTIONS = ("parameters", "parameter_defaults")
_REFUSED = ("event_sinks",)
ENCRYPTED = "encrypted_param_names"
_STRATEGIES_KEY = "parameter_merge_strategies"
SECTIONS = (*_VALUE_SECTIONS, "resource_registry", _STRATEGIES_KEY, ENCRYPTED)
_STRATEGIES = ("overwrite", "merge", "deep_merge")


class Assignment(NamedTuple):
    """A value for a parameter, and where it was written."""

    value: Any
    where: Location


Assignments = dict[str, list[Assignment]]


@dataclass
class Environment:
    """The merged environment files.

    Each parameter's values are kept apart until it is read, because how they merge depends on its
    type.
    """

    parameters: Assignments = field(default_factory=lambda: defaultdict(list))
    parameter_defaults: Assignments = field(default_factory=lambda: defaultdict(list))
    strategies: dict[str, str] = field(default_factory=dict)
    encrypted: list[str] = field(default_factory=list)
    """Parameters to treat as hidden, which has their values encrypted wherever they go."""
    registry: Registry = field(default_factory=Registry)
    problems: Problems = field(default_factory=Problems)

    def assignment(self, parameter: Parameter, section: Assignments) -> Assignment | None:
        assignments = section.get(parameter.name)
        strategy = self.strategies.get(parameter.name, "overwrite")
        if not assignments or strategy == "overwrite":
            return assignments[-1] if assignments else None

        def merge(old: Assignment, new: Assignment) -> Assignment:
            with new.where.blamed():
                value = _merged(parameter, old.value, new.value, deep=strategy == "deep_merge")
            return Assignment(value, new.where)

        return reduce(merge, assignments)

    def add(self, document: Document) -> None:
        top = Location(document)
        written = top.mapping(document.data, "An environment")
        with self.problems.gathered():
            top.mapping(written, "An environment", (*SECTIONS, *_REFUSED))
        for title in filter(written.get, _REFUSED):
            with self.problems.gathered():
                raise (top / title).unsupported(f"'{title}'")
        strategies = _strategies(written.get(_STRATEGIES_KEY), top / _STRATEGIES_KEY)
        for title in _VALUE_SECTIONS:
            with self.problems.gathered():
                for name, value in (top / title).mapping(written.get(title), f"'{title}'").items():
                    if value is not None:
                        getattr(self, title)[name].append(Assignment(value, top / title / name))
                        self._choose_strategy(name, strategies, top / _STRATEGIES_KEY)
        with self.problems.gathered():
            self.encrypted += _names(written.get(ENCRYPTED), top / ENCRYPTED)
        where, entries = top / "resource_registry", written.get("resource_registry")
        self.registry = extend_registry(self.registry, entries, where, self.problems)

    def _choose_strategy(self, name: str, strategies: Mapping[str, str], where: Location) -> None:
        """Record a parameter's merge strategy. The first file that gives it a value decides."""
        fallback = strategies.get("default", "overwrite")
        settled = self.strategies.setdefault(name, strategies.get(name, fallback))
        with self.problems.gathered():
            if strategies.get(name, settled) != settled:
                what = f"An earlier environment gives '{name}' the strategy '{settled}'."
                advice = "Name the strategy in the first file that sets the parameter."
                raise (where / name).error("bad-value", what, advice)


def _names(data: Any, where: Location) -> list[str]:
    names = data or []
    if not (isinstance(names, list) and all(isinstance(it, str) for it in names)):
        raise where.error("bad-shape", f"'{ENCRYPTED}' must be a list of parameters' names.")
    return names


def _strategies(data: Any, where: Location) -> dict[str, str]:
    written = where.mapping(data, f"'{_STRATEGIES_KEY}'")
    for name, strategy in written.items():
        if strategy not in _STRATEGIES:
            what = f"The strategy for '{name}' is unknown, so it is ignored."
            (where / name).warn("ignored", what, suggest(str(strategy), _STRATEGIES))
    return {name: strategy for name, strategy in written.items() if strategy in _STRATEGIES}


def _merged(parameter: Parameter, old: Any, new: Any, *, deep: bool) -> Any:
    kind, subject = parameter.kind, f"Parameter '{parameter.name}'"
    try:
        old, new = kind.convert(old), kind.convert(new)
        if kind in (STRING, LIST, NUMBER):
            return old + new
        if kind is JSON:
            return _merged_maps(old, new, deep=deep) if old else new
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError, RecursionError):
        pass
    what = f"{subject} has values that cannot be merged."
    raise Unacceptable(what, "Give it values of one shape, or the strategy 'overwrite'.")


def _merged_maps(old: dict[str, Any], new: dict[str, Any], *, deep: bool) -> dict[str, Any]:
    merged = {**old}
    for key, value in new.items():
        if deep and old.get(key) and isinstance(value, dict):
            merged[key] = _merged_maps(old[key], value, deep=True)
        elif deep and old.get(key) and isinstance(value, list | str):
            merged[key] = old[key] + value
        elif value is not None:
            merged[key] = value
    return merged
