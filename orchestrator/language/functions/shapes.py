"""What the functions share: tests of their arguments' shape, and a way to ignore marks."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..document import Location
from ..expressions import Misfit, Scope
from ..values import lift

T = TypeVar("T")
Apply = Callable[[Any, Scope, Location], Any]


def plain(function: Callable[[Any, Scope], Any]) -> Apply:
    """For a function of known, unwrapped values. Its result inherits their marks."""
    return lambda arguments, scope, where: lift(lambda it: function(it, scope), arguments)


def list_of(fewest: int, most: float | None = None) -> Callable[[Any], bool]:
    return lambda it: isinstance(it, list) and fewest <= len(it) <= (most or fewest)


def map_with(*keys: str) -> Callable[[Any], bool]:
    return lambda it: isinstance(it, dict) and it.keys() >= set(keys)


def expect(value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise Misfit
    return value


def unpack(arguments: Any, count: int) -> list[Any]:
    """An argument that a two-argument `if` left out is null."""
    if len(expect(arguments, list)) > count:
        raise Misfit
    return [*arguments, *[None] * (count - len(arguments))]
