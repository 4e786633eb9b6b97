"""Parses query and body values, accepting the loose forms that Heat's clients send."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from django.db.models import Q
from django.http import QueryDict

from .errors import bad_request


def flag(given: Mapping[str, Any], name: str, default: bool = False) -> bool:
    if (value := given.get(name)) in (None, ""):
        return default
    if (text := str(value).lower()) not in ("true", "false"):
        raise bad_request(f"'{name}' must be true or false.")
    return text == "true"


def count(given: Mapping[str, Any], name: str) -> int | None:
    if (value := given.get(name)) in (None, ""):
        return None
    if not re.fullmatch("[0-9]{1,18}", str(value)):
        raise bad_request(f"'{name}' must be a whole number, 0 or more.")
    return int(str(value))


def words(value: str | Sequence[str] | None) -> list[str]:
    """The items of a list or comma-separated string, without the empty ones Terraform sends."""
    return list(filter(None, value.split(",") if isinstance(value, str) else value or ()))


def values(query: QueryDict, *names: str) -> list[str]:
    """All non-empty values of a query parameter, under any of its names."""
    return [value for name in names for value in query.getlist(name) if value]


def is_ascending(query: QueryDict) -> bool:
    if (direction := query.get("sort_dir") or "desc").lower() not in ("asc", "desc"):
        raise bad_request("'sort_dir' must be asc or desc.")
    return direction.lower() == "asc"


def by_status(statuses: Sequence[str], actions: Sequence[str]) -> Q:
    """A filter by status and action. A status may be full (CREATE_FAILED) or a state (FAILED)."""
    wanted = Q()
    for status in map(str.upper, statuses):
        action, _, state = status.partition("_")
        wanted |= Q(state=status) | Q(action=action, state=state)
    return wanted & (Q(action__in=[it.upper() for it in actions]) if actions else Q())


def page(ids: Sequence[str], query: QueryDict) -> Sequence[str]:
    """The ids after `marker`, up to `limit`. As in Heat, an unknown marker is ignored."""
    marker = query.get("marker")
    start = ids.index(marker) + 1 if marker in ids else 0
    return ids[start:][: count(query, "limit")]


def typed_action(body: Mapping[str, Any], shapes: Mapping[str, Any]) -> Any:
    """Read a body whose one key names an action, and whose value has that action's shape."""
    if len(body) != 1 or (name := next(iter(body))) not in shapes:
        raise bad_request(f"Send one of these actions: {', '.join(shapes)}.")
    try:
        return msgspec.convert(body[name], shapes[name])
    except msgspec.ValidationError as error:
        raise bad_request(f"The action '{name}' is not valid: {error}.") from None
