"""What the functions share: tests of their arguments' shape, and a way to ignore marks."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..document import Location
from ..expressions import BadArguments, Scope
from ..problems import Unacceptable
from ..values import is_secret, lift

T = TypeVar("T")
Apply = Callable[[Any, Scope, Location], Any]


def plain(function: Callable[[Any, Scope], Any], *, quotes_values: bool = True) -> Apply:
    """Adapt a function that takes plain values.

    Its result is secret or unknown if an argument is.
    """

    def apply(arguments: Any, scope: Scope, where: Location) -> Any:
        try:
            return lift(lambda it: function(it, scope), arguments)
        except Unacceptable as fault:
            # Masking would miss a secret that the message escapes, cuts short or splits.
            if quotes_values and is_secret(arguments) and fault.code != "too-big":
                what = f"{where.keys[-1]} fails, for a reason that might show a hidden value."
                raise Unacceptable(what, "Try it with values that are not hidden.") from None
            raise

    return apply


def list_of(fewest: int, most: float | None = None) -> Callable[[Any], bool]:
    return lambda it: isinstance(it, list) and fewest <= len(it) <= (most or fewest)


def map_with(*keys: str) -> Callable[[Any], bool]:
    return lambda it: isinstance(it, dict) and it.keys() >= set(keys)


def expect(value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise BadArguments
    return value


def unpack(arguments: Any, count: int) -> list[Any]:
    """Pad the arguments with nulls to `count`, since a two-argument `if` may have omitted some."""
    if len(expect(arguments, list)) > count:
        raise BadArguments
    return [*arguments, *[None] * (count - len(arguments))]
