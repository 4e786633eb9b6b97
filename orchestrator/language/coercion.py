"""Heat's conversions between kinds of value, shared by parameters and properties."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from .problems import Unacceptable
from .values import describe, is_secret, lift

_TRUTHS = {
    **dict.fromkeys(["1", "t", "true", "on", "y", "yes"], True),
    **dict.fromkeys(["0", "f", "false", "off", "n", "no"], False),
}


@dataclass(frozen=True)
class Kind:
    noun: str
    advice: str
    convert: Callable[[Any], Any]
    heat: str = ""
    """Heat's wording for a value of another kind."""

    def coerce(self, value: Any, subject: str) -> Any:
        try:
            return lift(self.convert, value)
        except (TypeError, ValueError, KeyError, OverflowError, RecursionError):
            what = f"{subject} must be {self.noun}, not {describe(value)}."
            raise Unacceptable(what, self.advice, heat=self.heat.format(describe(value))) from None


def require_visible_name(name: Any, subject: str) -> Any:
    """Return a name that pages and events will show, or refuse it if it is secret."""
    if is_secret(name):
        what = f"{subject} cannot be named by a hidden value, since its name is shown."
        raise Unacceptable(what, "Use a parameter that is not hidden.")
    return name


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise TypeError
    return str(value)


def _string(value: Any) -> str:
    return str(value).encode().decode()  # rejects lone surrogates, which cannot be stored


def _number(value: Any) -> int | float:
    if isinstance(value, bool):  # as in Heat, where it is a kind of integer
        return value
    text = _text(value)
    if not math.isfinite(number := float(text)):
        raise ValueError
    with suppress(ValueError):
        return int(text)
    return number


def _integer(value: Any) -> int:
    if (number := _number(value)) % 1:
        raise ValueError
    return int(number)


def _list(value: Any) -> list[str]:
    if isinstance(value, list):
        return list(map(_string, value))
    return _string(_text(value)).split(",") if value != "" else []


def _json(value: Any) -> Any:
    if isinstance(value, str):
        parsed = json.loads(value) if value else value
        # Reject NaN and lone surrogates, which `json.loads` accepts.
        json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode()
        return parsed
    return value


TEXT = Kind("text", "Give a single value.", _text)
NUMBER = Kind("a number", "Write it like 3 or 0.5.", _number)
INTEGER = Kind("a whole number", "Write it like 3.", _integer, "Value {} is not an integer")
BOOLEAN = Kind("a boolean", "Write true or false.", lambda v: _TRUTHS[str(v).strip().lower()])
LIST = Kind("a list", "Separate the items with commas.", _list)
JSON = Kind("JSON", 'Write it like {"key": "value"}.', _json)

STRING = Kind("text", "Use only characters that UTF-8 can hold.", _string)
"""As in Heat, a string parameter takes anything, and holds what Python would print for it."""

PARAMETER_KINDS = {
    "string": STRING,
    "number": NUMBER,
    "boolean": BOOLEAN,
    "comma_delimited_list": LIST,
    "json": JSON,
}
