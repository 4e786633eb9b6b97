"""The intrinsic functions. Options select the behaviour of older template versions."""

import json
from functools import partial
from typing import Any

from .document import Location
from .expressions import Scope
from .limits import how_to_raise
from .problems import Unacceptable
from .values import UNKNOWN, describe, is_known, lift, opened, reveal, select


def get_param(arguments: Any, scope: Scope, where: Location) -> Any:
    name, *path = arguments if isinstance(arguments, list) and arguments else [arguments]
    if not is_known(name, path):
        return UNKNOWN
    value = scope.parameter(_name(name, "get_param", "a parameter"))
    return select(value, reveal(path), missing="")


def get_resource(arguments: Any, scope: Scope, where: Location) -> Any:
    if not is_known(arguments):
        return UNKNOWN
    return scope.reference(_name(arguments, "get_resource", "a resource"))


def get_attr(arguments: Any, scope: Scope, where: Location, *, whole: bool) -> Any:
    if not isinstance(arguments, list) or len(arguments) < (1 if whole else 2):
        raise _usage("get_attr", "[resource, attribute, key, ...]")
    if not is_known(arguments):
        return UNKNOWN
    resource = _name(arguments[0], "get_attr", "a resource")
    if len(arguments) == 1:
        return scope.attributes(resource)
    attribute = _name(arguments[1], "get_attr", "an attribute")
    return scope.attribute(resource, attribute, reveal(arguments[2:]))


def get_file(arguments: Any, scope: Scope, where: Location) -> Any:
    if not is_known(arguments):
        return UNKNOWN
    return scope.file(_name(arguments, "get_file", "a file"), where)


def str_replace(arguments: Any, scope: Scope, where: Location, *, as_json: bool) -> Any:
    if not isinstance(arguments, dict) or not {"template", "params"} <= arguments.keys():
        raise _usage("str_replace", "{template: text, params: {placeholder: value}}")
    replace = partial(_replace, scope=scope, as_json=as_json)
    return lift(replace, arguments["template"], arguments["params"])


def _replace(template: Any, params: Any, *, scope: Scope, as_json: bool) -> str:
    if not isinstance(template, str) or not isinstance(params, dict) or "" in params:
        raise _usage("str_replace", "{template: text, params: {placeholder: value}}")
    # Even pieces are template text and odd ones are values, which are never searched again.
    pieces = [template]
    for placeholder in sorted(params, key=lambda key: (-len(key), key)):
        value = _text(params[placeholder], "str_replace", as_json=as_json, scalars=True)
        searched, pieces = pieces, []
        for index, piece in enumerate(searched):
            first, *rest = [piece] if index % 2 else piece.split(placeholder)
            pieces.append(first)
            for part in rest:
                pieces += [value, part]
    return _joined("", pieces, scope)


def list_join(arguments: Any, scope: Scope, where: Location, *, as_json: bool) -> Any:
    def join(delimiter: Any, *lists: Any) -> str:
        if not isinstance(delimiter, str) or not all(isinstance(it, list | None) for it in lists):
            raise _usage("list_join", "[delimiter, [item, item, ...]]")
        items = [item for each in lists for item in each or ()]
        texts = [_text(item, "list_join", as_json=as_json, scalars=False) for item in items]
        return _joined(delimiter, texts, scope)

    arguments = opened(arguments)
    if not isinstance(arguments, list) or len(arguments) < 2:
        raise _usage("list_join", "[delimiter, [item, item, ...]]")
    if len(arguments) > 2 and not as_json:
        raise Unacceptable("list_join takes one list in this version.", _NEWER, code="bad-call")
    return lift(join, *arguments)


_NEWER = "Use heat_template_version 2015-10-15 or later."


def _text(value: Any, function: str, *, as_json: bool, scalars: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, dict | list):
        if not as_json:
            raise Unacceptable(f"{function} cannot use {describe(value)} in this version.", _NEWER)
        return json.dumps(value, sort_keys=True)
    if not scalars and not isinstance(value, str):
        raise Unacceptable(f"{function} joins text, not numbers or booleans.", "Quote the item.")
    return str(value)


def _joined(delimiter: str, texts: list[str], scope: Scope) -> str:
    most = scope.limits.file_bytes
    if sum(map(len, texts)) + len(delimiter) * (len(texts) - 1) > most:
        what = f"The result would be longer than {most:,} characters."
        raise Unacceptable(what, how_to_raise("file_bytes"), code="too-big")
    return delimiter.join(texts)


def _name(value: Any, function: str, thing: str) -> str:
    if not isinstance(name := reveal(value), str):
        what = f"{function} needs the name of {thing}, not {describe(value)}."
        raise Unacceptable(what, "Write the name as text.", code="bad-call")
    return name


def _usage(function: str, form: str) -> Unacceptable:
    what = f"The arguments of {function} have the wrong shape."
    return Unacceptable(what, f"Write {function}: {form}.", code="bad-call")
