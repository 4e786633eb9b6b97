"""Functions that build text, or take it apart."""

import hashlib
import json
import math
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode, urlunsplit

from ..expressions import BadArguments, Call, Function, Scope
from ..problems import TooBig, Unacceptable, suggest
from ..sizes import check_text
from ..values import describe
from .shapes import expect, list_of, map_with, plain, unpack

MOST_SEARCHED = 10**9
"""The limit on a template's length multiplied by its number of placeholders."""
_NEWER = "Use heat_template_version 2015-10-15 or later."


def _as_text(value: Any, *, takes_json: bool) -> str:
    if isinstance(value, dict | list):
        if not takes_json:
            raise Unacceptable(f"This function cannot use {describe(value)} here.", _NEWER)
        return json.dumps(value, sort_keys=True)
    return "" if value is None else str(value)


def _joined(delimiter: str, texts: list[str], scope: Scope) -> str:
    check_text(sum(map(len, texts)) + len(delimiter) * (len(texts) - 1), scope.limits)
    return delimiter.join(texts)


@dataclass(frozen=True)
class Replacer:
    takes_json: bool = True
    needs_every_placeholder: bool = False
    needs_every_value: bool = False

    def replace(self, template: Any, params: Any, scope: Scope) -> str:
        if "" in expect(params, dict):
            raise Unacceptable("A placeholder cannot be empty.", "Give it a name.")
        if len(expect(template, str)) * len(params) > MOST_SEARCHED:
            raise TooBig("There are too many placeholders for so long a text.", "file_bytes")
        # Even pieces are template text and odd ones are values, which are never searched again.
        pieces = [template]
        for placeholder in sorted(params, key=lambda key: (-len(key), key)):
            value, before = self._text(placeholder, params[placeholder]), len(pieces)
            if found := template.count(placeholder):
                scope.budget.spend(found + before // 20)
                pieces = _split_at(placeholder, value, pieces)
            if self.needs_every_placeholder and len(pieces) == before:
                what = f"The template has no '{placeholder}'."
                raise Unacceptable(what, "Remove it from 'params', or use str_replace.")
        return _joined("", pieces, scope)

    def _text(self, placeholder: str, value: Any) -> str:
        if self.needs_every_value and value in (None, "", [], {}):
            what = f"The value for '{placeholder}' is empty."
            raise Unacceptable(what, "Give it one, or use str_replace_strict.")
        return _as_text(value, takes_json=self.takes_json)


def _split_at(placeholder: str, value: str, searched: list[str]) -> list[str]:
    pieces = []
    for index, piece in enumerate(searched):
        first, *rest = [piece] if index % 2 else piece.split(placeholder)
        pieces.append(first)
        for part in rest:
            pieces += [value, part]
    return pieces


def str_replace(replacer: Replacer) -> Function:
    return Function(
        plain(
            lambda it, scope: replacer.replace(it.get("template"), it.get("params"), scope),
            quotes_values=False,
        ),
        "{template: text, params: {placeholder: value}}",
        lambda it: map_with("template", "params")(it) and isinstance(it["params"], dict | Call),
    )


FN_REPLACE = Function(
    plain(lambda it, scope: Replacer(takes_json=False).replace(it[1], it[0], scope)),
    "[{placeholder: value}, text]",
    lambda it: list_of(2)(it) and isinstance(it[0], dict | Call),
)


def list_join(*, takes_json: bool) -> Function:
    """Build a version of `list_join`. With `takes_json` it also accepts several lists."""

    def join(arguments: list[Any], scope: Scope) -> str:
        delimiter, *lists = arguments or [None]
        filled = [each for each in lists if (each if takes_json else each is not None)]
        items = [item for each in filled for item in expect(each, list)]
        if any(issubclass(kind, int | float) for kind in set(map(type, items))):
            raise Unacceptable("This joins text, not numbers or booleans.", "Quote the item.")
        texts = [it if type(it) is str else _as_text(it, takes_json=takes_json) for it in items]
        return _joined(expect(delimiter, str), texts, scope)

    form = "[delimiter, [item, item, ...]]"
    return Function(plain(join), form, list_of(2, math.inf if takes_json else 2))


def _split(text: Any, delimiter: Any, scope: Scope) -> list[str]:
    if delimiter == "":
        raise Unacceptable("The delimiter is empty.", "Give the text to split at.")
    if delimiter is not None:
        scope.budget.check(expect(text, str).count(expect(delimiter, str)))
    return expect(text, str).split(delimiter)


def _str_split(arguments: Any, scope: Scope) -> Any:
    if len(expect(arguments, list)) < 2:
        raise BadArguments
    delimiter, text, *index = arguments
    if text is None:
        return None
    parts = _split(text, delimiter, scope)
    try:
        return parts[int(index[0])] if index else parts
    except (IndexError, TypeError, ValueError):
        what = f"There is no part {describe(index[0])}."
        raise Unacceptable(what, f"Give an index from 0 to {len(parts) - 1}.") from None


STR_SPLIT = Function(
    plain(_str_split),
    "[delimiter, text] or [delimiter, text, index]",
    lambda it: not isinstance(it, str | dict),
)
FN_SPLIT = Function(
    plain(lambda it, scope: _split(it[1], expect(it[0], str), scope)),
    "[delimiter, text]",
    list_of(2),
)
# Nova's client encodes user data, so Heat's Fn::Base64 must not.
FN_BASE64 = Function(plain(lambda it, scope: expect(it, str)), "text")


def _digest(arguments: Any, scope: Scope) -> str:
    algorithm, text = (expect(each, str) for each in unpack(arguments, 2))
    usable = {name for name in hashlib.algorithms_available if not name.startswith("shake")}
    if algorithm.lower() not in usable:
        raise Unacceptable(f"There is no digest '{algorithm}'.", suggest(algorithm, usable))
    try:
        return hashlib.new(algorithm.lower(), text.encode("latin-1")).hexdigest()
    except UnicodeEncodeError:
        what = "A digest is taken of Latin-1 text, and this has other characters."
        raise Unacceptable(what, "Remove them.") from None


DIGEST = Function(plain(_digest), "[algorithm, text]")

_URL_TEXTS = ("scheme", "username", "password", "host", "path", "fragment")


def _is_port(value: Any) -> bool:
    try:
        return 0 < int(value) <= 65535
    except (TypeError, ValueError):
        return False


def _fits_a_url(parts: Any) -> bool:
    def fits(key: str, value: Any) -> bool:
        if key == "port":
            return isinstance(value, Call) or _is_port(value)
        if key == "query":
            return isinstance(value, dict | Call)
        return key in _URL_TEXTS and isinstance(value, str | Call)

    return isinstance(parts, dict) and all(map(fits, parts, parts.values()))


def _make_url(parts: dict[str, Any], scope: Scope) -> str:
    if not _fits_a_url(parts) or ":" in parts.get("scheme", ""):
        raise BadArguments
    scheme, user, password, host, path, fragment = (parts.get(key, "") for key in _URL_TEXTS)
    login = quote(user, safe="") + (f":{quote(password, safe='')}" if password else "")
    host = quote(host[1:-1] if host[:1] + host[-1:] == "[]" else host, safe=":")
    address = f"[{host}]" if ":" in host else host
    address += f":{parts['port']}" if "port" in parts else ""
    query = urlencode(parts.get("query", {}), safe="/")
    netloc = f"{login}@{address}" if login else address
    return str(urlunsplit((scheme, netloc, quote(path), query, quote(fragment))))


MAKE_URL = Function(
    plain(_make_url),
    "{scheme, username, password, host, path, fragment: text, port: 1 to 65535, query: map}",
    _fits_a_url,
)
