"""Reads a JSON request body and checks its shape, so that a handler can index it safely."""

import json
from typing import Any, Protocol

Shape = type | None | list["Shape"] | tuple["Shape", ...] | dict[Any, "Shape"]
"""A type or None; `[item]`; a tuple of choices; `{str: value}`; or an object by its keys.

A key that ends in `?` is optional. Keys that a shape does not name are let through.
"""

_NOUNS = {
    str: "text",
    int: "a whole number",
    float: "a fraction",
    bool: "true or false",
    list: "a list",
    dict: "an object",
    type(None): "null",
}


class BadBody(Exception):
    """An invalid request body. The message never quotes a value, since any may be a secret."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


def read_bytes(stream: Stream, most_bytes: int) -> bytes:
    if len(raw := stream.read(most_bytes + 1)) > most_bytes:
        raise BadBody(f"The body may be up to {most_bytes:,} bytes long.", 413)
    return raw


def read_json(stream: Stream, most_bytes: int) -> Any:
    """Parse a JSON body. Returns None if it is empty."""
    raw = read_bytes(stream, most_bytes)
    try:
        body = json.loads(raw or "null")
        # Python reads NaN and lone surrogates, which nothing can store or send on.
        written = json.dumps(body, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise BadBody("The body must be valid JSON, in UTF-8.") from None
    if rb"\u0000" in written.replace(rb"\\", b""):
        raise BadBody("The body must not hold a NUL character.")
    return body


def check_shape(value: Any, shape: Shape, where: str = "body") -> None:
    choices = {_type_of(it): it for it in (shape if isinstance(shape, tuple) else [shape])}
    if type(value) not in choices:
        raise BadBody(f"'{where}' must be {' or '.join(_NOUNS[it] for it in choices)}.")
    chosen = choices[type(value)]
    if isinstance(chosen, list):
        for index, item in enumerate(value):
            check_shape(item, chosen[0], f"{where}[{index}]")
    elif isinstance(chosen, dict) and str in chosen:
        for key, item in value.items():
            check_shape(item, chosen[str], f"{where}.{key}")
    elif isinstance(chosen, dict):
        for written, inner in chosen.items():
            if (key := written.removesuffix("?")) in value:
                check_shape(value[key], inner, f"{where}.{key}")
            elif key == written:
                raise BadBody(f"'{where}' needs '{key}'.")


def _type_of(shape: Shape) -> type:
    return shape if isinstance(shape, type) else type(shape)
