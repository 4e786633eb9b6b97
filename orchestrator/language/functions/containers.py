"""List and map functions. Those that only move items keep each item's secret or unknown mark."""

import itertools
import math
import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from ..coercion import JSON
from ..document import Location
from ..expressions import BadArguments, Call, Function, Scope
from ..problems import Unacceptable
from ..sizes import check_text, measure
from ..values import UNKNOWN, Marked, describe, is_unknown, json_key, lift, opened
from .shapes import expect, list_of, map_with, plain, unpack


def _each(arguments: Any, kind: type) -> list[Any] | None:
    """The lists or maps in a list, without nulls. None if the shape of one is unknown."""
    if is_unknown(arguments):
        return None
    given = (opened(it) for it in expect(opened(arguments), list))
    found = [it for it in given if it is not None and it != Marked(None, secret=True)]
    known: list[Any] = [expect(it, kind) for it in found if not is_unknown(it)]
    return known if len(known) == len(found) else None


def _map_merge(arguments: Any, scope: Scope, where: Location) -> Any:
    maps = _each([] if arguments == "" else arguments, dict)  # "" is get_param's "not found"
    return UNKNOWN if maps is None else {key: it[key] for it in maps for key in it}


def _list_concat(arguments: Any, scope: Scope, where: Location) -> Any:
    lists = _each(arguments, list)
    return UNKNOWN if lists is None else [item for it in lists for item in it]


def _frozen(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _frozen(item)) for key, item in value.items())
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _without_repeats(items: list[Any]) -> list[Any]:
    firsts: dict[Hashable, Any] = {}
    for item in items:
        firsts.setdefault(_frozen(item), item)
    return list(firsts.values())


MAP_MERGE = Function(_map_merge, "[map, map, ...]")
LIST_CONCAT = Function(_list_concat, "[list, list, ...]")
LIST_CONCAT_UNIQUE = Function(
    lambda *call: lift(_without_repeats, _list_concat(*call)), LIST_CONCAT.form
)


def _map_or_null(value: Any) -> dict[str, Any]:
    return {} if value is None else expect(value, dict)


def _map_replace(arguments: Any, scope: Scope) -> dict[str, Any]:
    if not list_of(2)(arguments):
        raise BadArguments
    given, changes = map(_map_or_null, arguments)
    if changes.keys() - {"keys", "values"}:
        raise BadArguments
    keys, values = (_map_or_null(changes.get(part)) for part in ("keys", "values"))
    result: dict[str, Any] = {}
    for old, value in given.items():
        if isinstance(keys.get(old), dict | list):
            raise BadArguments
        new = old if keys.get(old) is None else json_key(keys[old])
        if new != old and (new in given or new in result):
            raise Unacceptable(f"The map already has a key '{new}'.", "Choose another new key.")
        result[new] = values.get(value, value) if isinstance(value, str) else value
    return result


MAP_REPLACE = Function(plain(_map_replace), "[map, {keys: {old: new}, values: {old: new}}]")


def _filter(arguments: Any, scope: Scope) -> Any:
    unwanted, items = unpack(arguments, 2)
    if not (items and expect(items, list) and unwanted):
        return items
    dropped = set(map(_frozen, expect(unwanted, list)))
    return [item for item in items if _frozen(item) not in dropped]


FILTER = Function(plain(_filter), "[[value to drop, ...], list]", list_of(2))


def _contains(arguments: Any, scope: Scope) -> bool:
    value, items = unpack(arguments, 2)
    return expect(value, str) in items if isinstance(items, str) else value in expect(items, list)


CONTAINS = Function(plain(_contains), "[value, list]", list_of(2))


def _select(arguments: list[Any], scope: Scope) -> Any:
    index, items = arguments
    if items in ("", None):
        return ""
    if isinstance(items := JSON.coerce(items, "The text to select from"), dict):
        return items.get(expect(index, str), "")
    try:
        return "" if items is None else expect(items, list)[int(index)]
    except IndexError:
        return ""
    except (TypeError, ValueError):
        raise BadArguments from None


FN_SELECT = Function(plain(_select), "[index, list] or [key, map]", list_of(2))


def _member_list_to_map(arguments: list[Any], scope: Scope) -> dict[str, str]:
    key_field, value_field, lines = arguments
    members: dict[int, dict[str, str]] = {}
    for line in expect(lines, list):
        name, equals, value = expect(line, str).partition("=")
        if not equals:
            raise BadArguments
        if found := re.match(r"\.member\.([0-9]{1,18})\.(.*)", name):
            members.setdefault(int(found[1]), {})[found[2]] = value
    whole = (it for _, it in sorted(members.items()) if key_field in it and value_field in it)
    return {member[key_field]: member[value_field] for member in whole}


FN_MEMBER_LIST_TO_MAP = Function(
    plain(_member_list_to_map),
    "[Name, Value, [.member.0.Name=key, .member.0.Value=value]]",
    lambda it: list_of(3)(it) and isinstance(it[0], str) and isinstance(it[1], str),
)


def repeat(*, takes_maps: bool, may_zip: bool) -> Function:
    def fits(arguments: Any) -> bool:
        return (
            map_with("for_each", "template")(arguments)
            and isinstance(arguments["for_each"], dict | Call)
            and (not may_zip or isinstance(arguments.get("permutations", True), bool))
        )

    def apply(arguments: dict[str, Any], scope: Scope) -> list[Any]:
        is_zip = may_zip and not arguments.get("permutations", True)
        if not (for_each := expect(arguments.get("for_each"), dict)):
            raise BadArguments
        kinds = list | dict if takes_maps and not is_zip else list
        if not all(isinstance(items, kinds | None) for items in for_each.values()):
            raise BadArguments
        lists = [list(items or ()) for items in for_each.values()]
        if is_zip and len({len(it) for it in for_each.values() if it is not None}) > 1:
            what = "Without permutations, the lists must be equally long."
            raise Unacceptable(what, "Even them out.", at="for_each")
        template = arguments.get("template")
        count = (min if is_zip else math.prod)(map(len, lists))
        values, characters = measure(template, scope.limits)
        scope.budget.check(count * (values + 1) * len(lists), count * characters)
        rounds: Iterable[Sequence[Any]] = (zip if is_zip else itertools.product)(*lists)
        return [_filled(template, list(zip(for_each, it, strict=True)), scope) for it in rounds]

    return Function(plain(apply), "{for_each: {placeholder: [item, ...]}, template: value}", fits)


def _filled(template: Any, pairs: list[tuple[str, Any]], scope: Scope) -> Any:
    if isinstance(template, list):
        return [_filled(item, pairs, scope) for item in template]
    if isinstance(template, dict):
        return {_filled(k, pairs, scope): _filled(v, pairs, scope) for k, v in template.items()}
    if not isinstance(template, str):
        return template
    for placeholder, item in pairs:
        if not isinstance(item, str):
            what = f"repeat fills in text, not {describe(item)}."
            raise Unacceptable(what, "Quote the item.", at="for_each")
        if growth := template.count(placeholder) * len(item):
            check_text(len(template) + growth, scope.limits)
            scope.budget.spend(0, growth)
        template = template.replace(placeholder, item)
    return template
