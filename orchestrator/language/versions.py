"""The versions of HOT and of CloudFormation's format, and what each lets a template say."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from .document import Location
from .expressions import Function, Scope, Vocabulary
from .functions import containers, logic, references, text
from .functions.text import Replacer
from .lookalikes import advice_on_lookalike
from .problems import Unacceptable, closest, suggest
from .values import describe

HOT = "heat_template_version"
RELEASES = {
    "newton": "2016-10-14",
    "ocata": "2017-02-24",
    "pike": "2017-09-01",
    "queens": "2018-03-02",
    "rocky": "2018-08-31",
    "wallaby": "2021-04-16",
}
DATES = ("2013-05-23", "2014-10-16", "2015-04-30", "2015-10-15", "2016-04-08", *RELEASES.values())
CONDITIONS_SINCE = RELEASES["newton"]
CFN_DATES = {"AWSTemplateFormatVersion": "2010-09-09", "HeatTemplateFormatVersion": "2012-12-12"}
IN_A_GROUP = "2015-04-30"
"""Heat writes a group's members into a template of this version, and so evaluates them twice."""
FACADE_KEYS = ("metadata", "deletion_policy", "update_policy")

Functions = Mapping[str, Function]


@dataclass(frozen=True)
class Dialect:
    """A template format and version. The code uses HOT's key names, and `spell` translates them."""

    version_key: str
    version: str
    vocabulary: Vocabulary

    @property
    def is_hot(self) -> bool:
        return self.version_key == HOT

    def spell(self, key: str) -> str:
        return key if self.is_hot else _camel_case(key)


def _camel_case(key: str) -> str:
    return key.title().replace("_", "")


def _refused(what: str, advice: str) -> Function:
    def refuse(arguments: Any, scope: Scope, where: Location) -> None:
        raise Unacceptable(what.format(where.keys[-1]), advice, code="bad-call")

    return Function(refuse, "")


def _removed(successor: str) -> Function:
    return _refused("{} was removed from HOT before this version.", f"Use {successor}.")


_FROM_CFN = {
    "Ref": references.REF,
    "Fn::Base64": text.FN_BASE64,
    "Fn::GetAZs": references.GET_AZS,
    "Fn::Join": text.list_join(takes_json=False),
    "Fn::MemberListToMap": containers.FN_MEMBER_LIST_TO_MAP,
    "Fn::Replace": text.FN_REPLACE,
    "Fn::ResourceFacade": references.resource_facade({_camel_case(it): it for it in FACADE_KEYS}),
    "Fn::Select": containers.FN_SELECT,
    "Fn::Split": text.FN_SPLIT,
}
_CFN = {
    **_FROM_CFN,
    "Fn::FindInMap": references.FIND_IN_MAP,
    "Fn::GetAtt": references.get_attr(most=2),
}
_CFN_CONDITIONS = {
    "Ref": references.PARAMETER_REF,
    "Fn::FindInMap": references.FIND_IN_MAP,
    "Fn::Equals": logic.EQUALS,
    "Fn::Not": logic.FN_NOT,
    "Fn::And": logic.AND,
    "Fn::Or": logic.OR,
}
_HOT_CHANGES: dict[str, Functions] = {
    "2013-05-23": {
        **_FROM_CFN,
        "get_attr": references.get_attr(selects_after=True),
        "get_file": references.GET_FILE,
        "get_param": references.GET_PARAM,
        "get_resource": references.GET_RESOURCE,
        "list_join": text.list_join(takes_json=False),
        "resource_facade": references.resource_facade({it: it for it in FACADE_KEYS}),
        "str_replace": text.str_replace(Replacer(takes_json=False)),
    },
    "2014-10-16": {
        "get_attr": references.get_attr(),
        "Ref": _removed("get_param or get_resource"),
        "Fn::Base64": _removed("the text as it is"),
        "Fn::GetAZs": _removed("a parameter"),
        "Fn::Join": _removed("list_join"),
        "Fn::MemberListToMap": _removed("a json parameter"),
        "Fn::Replace": _removed("str_replace"),
        "Fn::ResourceFacade": _removed("resource_facade"),
        "Fn::Split": _removed("str_split"),
    },
    "2015-04-30": {
        "digest": text.DIGEST,
        "repeat": containers.repeat(takes_maps=False, may_zip=False),
    },
    "2015-10-15": {
        "get_attr": references.get_attr(fewest=1),
        "list_join": text.list_join(takes_json=True),
        "str_replace": text.str_replace(Replacer()),
        "str_split": text.STR_SPLIT,
        "Fn::Select": _removed("keys after the name in get_param or get_attr"),
    },
    "2016-04-08": {"map_merge": containers.MAP_MERGE},
    "2016-10-14": {
        "if": logic.choice(may_omit=False),
        "map_replace": containers.MAP_REPLACE,
        "repeat": containers.repeat(takes_maps=True, may_zip=False),
        "yaql": logic.YAQL,
    },
    "2017-02-24": {
        "filter": containers.FILTER,
        "str_replace_strict": text.str_replace(Replacer(needs_every_placeholder=True)),
    },
    "2017-09-01": {
        "contains": containers.CONTAINS,
        "list_concat": containers.LIST_CONCAT,
        "list_concat_unique": containers.LIST_CONCAT_UNIQUE,
        "make_url": text.MAKE_URL,
        "repeat": containers.repeat(takes_maps=True, may_zip=True),
        "str_replace_vstrict": text.str_replace(
            Replacer(needs_every_placeholder=True, needs_every_value=True)
        ),
    },
    "2021-04-16": {"if": logic.choice(may_omit=True)},
}
_HOT_CONDITION_CHANGES: dict[str, Functions] = {
    CONDITIONS_SINCE: {
        "get_param": references.GET_PARAM,
        "equals": logic.EQUALS,
        "not": logic.NOT,
        "and": logic.AND,
        "or": logic.OR,
    },
    "2017-09-01": {"contains": containers.CONTAINS, "yaql": logic.YAQL},
}
_COMMON_FUNCTIONS = (
    "get_attr",
    "get_file",
    "get_param",
    "get_resource",
    "list_join",
    "str_replace",
)


def dialect_of(written: Mapping[str, Any], top: Location) -> Dialect:
    keys = [key for key in (HOT, *CFN_DATES) if key in written]
    if not keys:
        advice = f"Start it with '{HOT}: {DATES[-1]}'."
        heat = "Template format version not found."
        raise top.error("bad-version", f"This file has no {HOT}.", advice, heat)
    key, version = keys[0], str(written[keys[0]])
    if len(keys) > 1:
        what = f"This file has both {' and '.join(keys)}."
        raise (top / keys[1]).error("bad-version", what, "Keep one.")
    known = [*DATES, *RELEASES] if key == HOT else [CFN_DATES[key]]
    if version not in known:
        what = f"{describe(written[key])} is not a template version."
        heat = f'The template version is invalid: "{key}: {version[:60]}".'
        raise (top / key).error("bad-version", what, suggest(version, known), heat)
    return dialect(key, RELEASES.get(version, version))


@cache
def dialect(key: str, version: str) -> Dialect:
    functions: Functions
    if key == HOT:
        functions = _as_of(version, _HOT_CHANGES)
        conditions = _as_of(version, _HOT_CONDITION_CHANGES)
    elif key == "AWSTemplateFormatVersion":
        functions, conditions = {**_CFN, "Fn::If": logic.choice(may_omit=False)}, _CFN_CONDITIONS
    else:
        functions, conditions = _CFN, {}
    barred = _refused("{} cannot be used in a condition.", f"Use {', '.join(conditions)}.")
    in_conditions = Vocabulary({**dict.fromkeys(functions, barred), **conditions})
    warn = partial(_warn_of_a_lookalike, is_hot=key == HOT)
    return Dialect(key, version, Vocabulary(functions, in_conditions if conditions else None, warn))


def _as_of(version: str, changes: Mapping[str, Functions]) -> Functions:
    return {name: it[name] for date, it in changes.items() if date <= version for name in it}


def _resembles_a_function(key: str) -> bool:
    """Whether it starts like a function's name. A look-alike may have joined it to its argument."""
    first_word = re.search(r"\w+(::\w+)?", key.encode("ascii", "ignore").decode())
    names = [*_CFN, *(name for added in _HOT_CHANGES.values() for name in added)]
    return bool(first_word and closest(first_word[0], names))


def _warn_of_a_lookalike(items: dict[str, Any], where: Location, *, is_hot: bool) -> None:
    """Warn of a map that looks like a function call. Heat silently treats it as data."""
    if len(items) != 1:
        for key in items.keys() & _COMMON_FUNCTIONS:
            what = f"'{key}' has other keys beside it, so it is no call."
            (where / key).warn("not-a-function", what, "Check the indentation.")
        return
    ((key, value),), advice = items.items(), None
    if not key.isascii() and _resembles_a_function(key):
        advice = advice_on_lookalike(key, None)
    elif since := next((date for date, added in _HOT_CHANGES.items() if key in added), None):
        if isinstance(value, dict | list) or not is_hot:
            advice = f"It needs {HOT} {since} or later."
    elif key.startswith("Fn::"):
        advice = "Check its spelling, and that this template's version has it."
    elif key.lower().startswith(("get", "str", "list")) and is_hot:
        advice = (meant := closest(key, _COMMON_FUNCTIONS)) and f"Did you mean '{meant}'?"
    if advice:
        what = f"'{key}' is no function here, so it stays a map."
        (where / key).warn("not-a-function", what, advice)
