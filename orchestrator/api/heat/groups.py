"""The actions on a scaling group. Heat has none of them."""

from typing import Any

import msgspec
from msgspec import Struct

from orchestrator import commands
from orchestrator.datatypes.groups import APPROVAL

from .calls import Call
from .errors import bad_request, not_found
from .resources import find_current


class _Resize(Struct, forbid_unknown_fields=True):
    size: int


class _Protect(Struct, forbid_unknown_fields=True):
    member: str
    enabled: bool = True


class _Remove(Struct, forbid_unknown_fields=True):
    member: str


_ACTIONS: dict[str, Any] = {
    "resize": _Resize,
    "protect": _Protect,
    "remove": _Remove,
    "approve": dict[str, None] | None,
}


def act(call: Call, name: str, stack_id: str, resource: str) -> None:
    group, action = find_current(call.stack(name, stack_id), resource), _action(call.body({}))
    runtime, by = call.runtime, call.author
    try:
        if isinstance(action, _Resize):
            commands.resize_group(runtime, group, action.size, by=by)
        elif isinstance(action, _Protect):
            commands.protect_member(runtime, group, action.member, action.enabled, by=by)
        elif isinstance(action, _Remove):
            commands.remove_member(runtime, group, action.member, by=by)
        else:
            commands.clear_hook(runtime, group, APPROVAL, by=by)
    except commands.NoSuchMember:
        raise not_found("Member", action.member, f" in the group {resource}") from None


def _action(body: dict[str, Any]) -> Any:
    if len(body) != 1 or (name := next(iter(body))) not in _ACTIONS:
        raise bad_request(f"Send one of these actions: {', '.join(_ACTIONS)}.")
    try:
        return msgspec.convert(body[name], _ACTIONS[name])
    except msgspec.ValidationError as error:
        raise bad_request(f"The action '{name}' is not valid: {error}.") from None
