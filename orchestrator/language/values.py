"""Values that are unknown until apply, or secret.

A value is JSON data in which any part may be wrapped in `Marked`.
"""

import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from urllib.parse import quote

MASK = "******"
SHORT_SECRET = 6
"""A secret shorter than this may appear in a value by chance, such as in an id."""
SHORTEST_IN_A_WORD = 4
"""A secret shorter than this is not masked inside words, which would garble most messages."""
_SHORTEST_PREFIX = 8
_CUT = r"\.{3}|\N{HORIZONTAL ELLIPSIS}|\Z"

_PLAIN = frozenset({str, int, float, bool, type(None)})
_BASE64 = re.compile("([A-Za-z0-9+/]{8,})=*")


@dataclass(frozen=True, slots=True, repr=False)
class Marked:
    value: Any = None
    unknown: bool = False
    secret: bool = False

    def __repr__(self) -> str:
        return "(known after apply)" if self.unknown else MASK


UNKNOWN = Marked(unknown=True)


def secret(value: Any) -> Marked:
    if is_known(value):
        return Marked(reveal(value), secret=True)
    if is_withheld(value):
        return value if isinstance(value, Marked) else withheld(value)
    return Marked(unknown=True, secret=True)


def withheld(*origin: Any) -> Marked:
    """Stand in for a secret that a plan's template may not read.

    It is unknown, but equals any other that has the same origin, so a plan can tell that an
    expression is unchanged. The origin says where the secret is, and never what it is.
    """
    text = json.dumps(origin, default=lambda it: [it.value] if isinstance(it, Marked) else None)
    return Marked(sha256(text.encode()).hexdigest(), unknown=True, secret=True)


def is_withheld(*values: Any) -> bool:
    """Whether the values would be known, were it not for secrets that are withheld."""
    origins = [it.value for it in marks_in(values) if it.unknown]
    return bool(origins) and all(origins)


def is_flat(container: Any) -> bool:
    """Whether a list or map holds only plain text, numbers, booleans and nulls.

    This runs in C. So walks skip a long list cheaply, which each member of a group may hold.
    """
    items = container.values() if isinstance(container, dict) else container
    return _PLAIN.issuperset(map(type, items))


def marks_in(value: Any) -> list[Marked]:
    """The marked parts of a value, in no particular order."""
    found, parts = [], [value]
    for part in parts:
        if isinstance(part, Marked):
            found.append(part)
        elif isinstance(part, dict | list | tuple) and not is_flat(part):
            parts += part.values() if isinstance(part, dict) else part
    return found


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def texts_in(value: Any) -> list[str]:
    """Every string inside a value, in order, with secrets revealed."""
    return [it for it in leaves(reveal(value)) if isinstance(it, str)]


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: map_leaves(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_leaves(item, change) for item in value]
    return change(value)


def map_marks(value: Any, change: Callable[[Marked], Any]) -> Any:
    if not isinstance(value, dict | list):
        return change(value) if isinstance(value, Marked) else value
    if is_flat(value):
        return dict(value) if isinstance(value, dict) else list(value)
    if isinstance(value, dict):
        return {key: map_marks(item, change) for key, item in value.items()}
    return [map_marks(item, change) for item in value]


def is_known(*values: Any) -> bool:
    return not any(it.unknown for it in marks_in(values))


def is_secret(*values: Any) -> bool:
    return any(it.secret for it in marks_in(values))


def reveal(value: Any) -> Any:
    """The value with its secrets unwrapped. What is unknown stays marked."""
    return map_marks(value, lambda it: it if it.unknown else it.value)


def masked(value: Any) -> Any:
    """Plain JSON that is safe to show."""
    return map_marks(value, repr)


def lift(function: Callable[..., Any], *arguments: Any) -> Any:
    """Apply a function of plain values; the result inherits the arguments' marks."""
    marks = marks_in(arguments)
    if is_known(marks):
        result = function(*map(reveal, arguments))
    elif is_withheld(marks):
        result = withheld(getattr(function, "__qualname__", ""), arguments)
    else:
        result = UNKNOWN
    return secret(result) if is_secret(marks) else result


def is_unknown(value: Any) -> bool:
    """Whether the value as a whole is unknown, rather than only some part of it."""
    return isinstance(value, Marked) and value.unknown


def opened(value: Any) -> Any:
    """Turn a secret list or map into a list or map of secrets, so that it can be indexed."""
    if isinstance(value, Marked) and isinstance(value.value, dict):
        return {key: secret(item) for key, item in value.value.items()}
    if isinstance(value, Marked) and isinstance(value.value, list):
        return [secret(item) for item in value.value]
    return value


def select(
    value: Any, path: Sequence[Any], missing: Any = None, *, text_indexes: bool = False
) -> Any:
    """Follow keys and indexes into a value. With `text_indexes`, "0" is an index too."""
    for depth, key in enumerate(path):
        value = opened(value)
        if isinstance(value, Marked):
            return lift(select, value, list(path[depth:]), missing)
        try:
            is_index = text_indexes and isinstance(key, str) and not isinstance(value, dict)
            value = value[int(key) if is_index else key]
        except (LookupError, TypeError, ValueError):
            return missing
    return value


def json_key(key: Any) -> str:
    """A map's key as it is once stored or sent."""
    return key if isinstance(key, str) else json.dumps(key)


def same(one: Any, other: Any) -> bool:
    """Whether two known values are equal as JSON, where true is not 1."""
    return json.dumps(reveal(one), sort_keys=True) == json.dumps(reveal(other), sort_keys=True)


def describe(value: Any) -> str:
    """A value as it may appear in a message."""
    if isinstance(value, dict | list):
        return "a map" if isinstance(value, dict) else "a list"
    if isinstance(value, Marked):
        return "a hidden value" if value.secret else repr(value)
    shown = repr(value) if isinstance(value, str) else json.dumps(value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."


def scrub(text: str, source: Any) -> str:
    """Mask the secrets of `source` in text that may quote them, such as a cloud's error."""
    words = _secret_words(source)
    text = _mask(text, words, SHORTEST_IN_A_WORD, _between_other_characters)
    for word in words:
        text = _mask_truncated(text, word)
    return text


def taint(value: Any, source: Any) -> Any:
    """Mark as secret each text in `value` that repeats a secret of `source`."""
    if not (words := _secret_words(source)):
        return value

    def repeats_one(leaf: Any) -> bool:
        return isinstance(leaf, str) and _mask(leaf, words, SHORT_SECRET, _as_a_word) != leaf

    return map_leaves(value, lambda leaf: secret(leaf) if repeats_one(leaf) else leaf)


def _mask(text: str, words: list[str], shortest: int, delimited: Callable[[str], str]) -> str:
    """Mask `words` in the text. One shorter than `shortest` must match its `delimited` pattern."""

    def mask_if_secret(run: re.Match[str]) -> str:  # Nova quotes user data in base64
        decoded = b64decode(f"{run[1]}AAA"[: (len(run[1]) + 3) // 4 * 4]).decode(errors="replace")
        return MASK if any(it in decoded for it in words if len(it) >= shortest) else run[0]

    text = _BASE64.sub(mask_if_secret, text) if words else text
    for word in words:
        is_short = len(word) < shortest
        text = re.sub(delimited(word), MASK, text) if is_short else text.replace(word, MASK)
    return text


def _as_a_word(word: str) -> str:
    return rf"(?<!\w){re.escape(word)}(?!\w)"


def _between_other_characters(word: str) -> str:
    """Finds "42" in "pin42" but not in "1423", and "ab" in "db_ab" but not in "table"."""
    before, after = (r"\d" if it.isdigit() else r"[^\W\d_]" for it in (word[0], word[-1]))
    return f"(?<!{before}){re.escape(word)}(?!{after})"


def _mask_truncated(text: str, word: str) -> str:
    """Mask the start of a secret where a truncated message ends in the middle of it."""
    if len(word) <= _SHORTEST_PREFIX or word[:_SHORTEST_PREFIX] not in text:
        return text
    truncated = f"(?s){re.escape(word[:_SHORTEST_PREFIX])}.*?(?={_CUT})"
    return re.sub(truncated, lambda it: MASK if word.startswith(it[0]) else it[0], text)


def _secret_words(source: Any) -> list[str]:
    hidden = [it.value for it in marks_in(source)]
    words = {str(leaf) for leaf in leaves(hidden) if leaf not in (None, "")}
    spelled = {it for word in words for it in _spellings(word)}
    return sorted(spelled, key=lambda it: (-len(it), it))


def _spellings(word: str) -> set[str]:
    """The word itself, and its escaped forms in JSON, Python and URLs."""
    quoted = (json.dumps(word), json.dumps(word, ensure_ascii=False), repr(word))
    in_urls = (quote(word, safe, errors="replace") for safe in ("/", ""))
    return {word, *(it[1:-1] for it in quoted), *in_urls}
