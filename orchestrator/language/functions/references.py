"""Functions that read something: a parameter, a resource, a file, the parent, the cloud."""

import math
from collections.abc import Mapping
from typing import Any

from ..coercion import require_visible_name
from ..document import Location
from ..expressions import BadArguments, Function, Scope
from ..problems import Unacceptable, suggest
from ..values import UNKNOWN, describe, is_known, opened, reveal, select
from .shapes import list_of, plain

_NOTHING = object()


def _name(value: Any, thing: str) -> str:
    if not isinstance(name := reveal(value), str):
        what = f"This needs the name of {thing}, not {describe(value)}."
        raise Unacceptable(what, "Write the name as text.")
    return name


def _get_param(arguments: Any, scope: Scope, where: Location) -> Any:
    arguments = opened(arguments)
    name, *path = arguments if isinstance(arguments, list) and arguments else [arguments]
    if not is_known(name):
        return UNKNOWN
    value = scope.parameter(_name(name, "a parameter"))
    if not is_known(path):
        return UNKNOWN
    if (found := select(value, reveal(path), _NOTHING, text_indexes=True)) is not _NOTHING:
        return found
    advice = "Check its keys and indexes against the parameter's value."
    if any(isinstance(key, str) and key[:1] == key[-1:] == "%" for key in path):
        advice = "A group fills in its index only afterwards. Pass both to the member's template."
    where.warn("empty-path", "This path finds nothing, and so gives an empty text.", advice)
    return ""


GET_PARAM = Function(_get_param, "name, or [name, key, ...]", builds=False)


def _get_resource(name: Any, scope: Scope, where: Location) -> Any:
    return scope.reference(_name(name, "a resource")) if is_known(name) else UNKNOWN


GET_RESOURCE = Function(
    _get_resource,
    "name",
    lambda name: not isinstance(name, list | dict),
    lambda name, scope: name,
    builds=False,
)


def _resource_or_none(name: Any, scope: Scope) -> Any:
    return name if isinstance(name, str) and scope.has_resource(name) else None


def _ref(name: Any, scope: Scope, where: Location) -> Any:
    if _resource_or_none(name, scope):
        return scope.reference(name)
    return _parameter_ref(name, scope, where)


def _parameter_ref(name: Any, scope: Scope, where: Location) -> Any:
    return scope.parameter(_name(name, "a parameter")) if is_known(name) else UNKNOWN


REF = Function(_ref, "name", resource=_resource_or_none, builds=False)
PARAMETER_REF = Function(_parameter_ref, "name", builds=False)


def get_attr(*, fewest: int = 2, most: float = math.inf, selects_after: bool = False) -> Function:
    """Build a version of `get_attr`.

    With `selects_after`, the path indexes a group's list of values instead of each member's value.
    """

    def apply(arguments: Any, scope: Scope, where: Location) -> Any:
        if not is_known(arguments):
            return UNKNOWN
        if not arguments:
            raise BadArguments
        resource = _name(arguments[0], "a resource")
        if arguments[1:] in ([], [None]) and fewest == 1:
            return scope.attributes(resource)
        name, path = _name(select(arguments, [1]), "an attribute"), reveal(arguments[2:])
        if selects_after:
            found = select(scope.attribute(resource, name, [], where), path)
        else:
            found = scope.attribute(resource, name, path, where)
        if path and found is None:
            advice = "Check its keys and indexes against the attribute's value."
            where.warn("empty-path", "This path finds nothing, and so gives null.", advice)
        return found

    form = "[resource, attribute]" if most == 2 else "[resource, attribute, key, ...]"
    return Function(apply, form, list_of(fewest, most), lambda it, scope: it[0], builds=False)


def _get_file(name: Any, scope: Scope, where: Location) -> Any:
    return (
        scope.file(_name(require_visible_name(name, "A file"), "a file"), where)
        if is_known(name)
        else UNKNOWN
    )


GET_FILE = Function(_get_file, "path", builds=False)


def resource_facade(spellings: Mapping[str, str]) -> Function:
    return Function(
        lambda key, scope, where: scope.facade(spellings[key]),
        " or ".join(spellings),
        lambda key: isinstance(key, str) and key in spellings,
        builds=False,
    )


def _find_in_map(keys: list[Any], scope: Scope) -> Any:
    found, missing = scope.mappings(), object()
    for key in keys:
        choices = found if isinstance(found, dict) else ()
        if (found := select(found, [key], missing)) is missing:
            what = f"The mappings have no key {describe(key)} here."
            raise Unacceptable(what, suggest(str(key), choices))
    return found


FIND_IN_MAP = Function(plain(_find_in_map), "[mapping, key, key]", list_of(3), builds=False)
GET_AZS = Function(lambda region, scope, where: scope.zones(), "''", builds=False)
