"""The versions of HOT, and which functions each has."""

from functools import cache, partial
from typing import Any

from . import functions as fn
from .expressions import Function, Functions

RELEASES = {
    "newton": "2016-10-14",
    "ocata": "2017-02-24",
    "pike": "2017-09-01",
    "queens": "2018-03-02",
    "rocky": "2018-08-31",
    "wallaby": "2021-04-16",
}
DATES = ("2013-05-23", "2014-10-16", "2015-04-30", "2015-10-15", "2016-04-08", *RELEASES.values())


def _first(arguments: Any) -> Any:
    return arguments[0] if isinstance(arguments, list) and arguments else None


def _lacking(names: str) -> Functions:
    return dict.fromkeys(names.split())


_CHANGES: dict[str, Functions] = {
    "2013-05-23": {
        "get_param": Function(fn.get_param),
        "get_resource": Function(fn.get_resource, resource=lambda name: name),
        "get_attr": Function(partial(fn.get_attr, whole=False), resource=_first),
        "get_file": Function(fn.get_file),
        "str_replace": Function(partial(fn.str_replace, as_json=False)),
        "list_join": Function(partial(fn.list_join, as_json=False)),
        **_lacking("resource_facade Ref Fn::Base64 Fn::GetAZs Fn::Join Fn::MemberListToMap"),
        **_lacking("Fn::Replace Fn::ResourceFacade Fn::Select Fn::Split"),
    },
    "2015-04-30": _lacking("digest repeat"),
    "2015-10-15": {
        "get_attr": Function(partial(fn.get_attr, whole=True), resource=_first),
        "str_replace": Function(partial(fn.str_replace, as_json=True)),
        "list_join": Function(partial(fn.list_join, as_json=True)),
        **_lacking("str_split"),
    },
    "2016-04-08": _lacking("map_merge"),
    "2016-10-14": _lacking("if map_replace yaql"),
    "2017-02-24": _lacking("filter str_replace_strict"),
    "2017-09-01": _lacking("contains list_concat list_concat_unique make_url str_replace_vstrict"),
}


@cache
def functions_of(version: str) -> Functions:
    return {
        name: function
        for date, changes in _CHANGES.items()
        if date <= version
        for name, function in changes.items()
    }
