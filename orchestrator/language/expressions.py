"""Template data with function calls in it: compiled once, evaluated against a scope."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from .document import Location
from .limits import Limits
from .values import leaves, map_leaves


class Scope(Protocol):
    """What functions can see. A name that does not exist raises `Unacceptable`."""

    @property
    def limits(self) -> Limits: ...
    def parameter(self, name: str) -> Any: ...
    def reference(self, resource: str) -> Any: ...
    def attribute(self, resource: str, name: str, path: Sequence[Any]) -> Any: ...
    def attributes(self, resource: str) -> Any: ...
    def file(self, name: str, where: Location) -> str: ...


@dataclass(frozen=True)
class Function:
    apply: Callable[[Any, Scope, Location], Any]
    """Takes the arguments already evaluated."""
    resource: Callable[[Any], Any] | None = None
    """Picks from the arguments the name of the resource that a call depends on."""


@dataclass(frozen=True, slots=True)
class Call:
    function: Function
    arguments: Any
    where: Location


Functions = Mapping[str, Function | None]
"""The functions of one template version. None stands for one that Hearth lacks."""


def compile_expression(data: Any, functions: Functions, where: Location) -> Any:
    if isinstance(data, list):
        return [compile_expression(item, functions, where / n) for n, item in enumerate(data)]
    if not isinstance(data, dict):
        return data
    items = {key: compile_expression(item, functions, where / key) for key, item in data.items()}
    if len(items) == 1 and (name := next(iter(items))) in functions:
        if (function := functions[name]) is None:
            raise (where / name).unsupported(f"the function '{name}'")
        return Call(function, items[name], where / name)
    return items


def evaluate(expression: Any, scope: Scope) -> Any:
    def result(leaf: Any) -> Any:
        if not isinstance(leaf, Call):
            return leaf
        arguments = evaluate(leaf.arguments, scope)
        with leaf.where.blamed(secrets=arguments):
            return leaf.function.apply(arguments, scope, leaf.where)

    return map_leaves(expression, result)


def resources_named(expression: Any) -> Iterator[tuple[Any, Location]]:
    """The resources that an expression reads, each as an expression for its name."""
    for leaf in leaves(expression):
        if isinstance(leaf, Call):
            yield from resources_named(leaf.arguments)
            if leaf.function.resource:
                yield leaf.function.resource(leaf.arguments), leaf.where
