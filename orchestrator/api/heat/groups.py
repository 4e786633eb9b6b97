"""The actions on a resource, most of which are for a scaling group. Heat has none of them."""

from typing import Any

from msgspec import Struct

from orchestrator import commands
from orchestrator.datatypes.groups import APPROVAL

from .calls import Call
from .errors import not_found
from .inputs import typed_action
from .resources import find_current


class _Resize(Struct, forbid_unknown_fields=True):
    size: int


class _Protect(Struct, forbid_unknown_fields=True):
    member: str | None = None
    """The member to protect from scale-in. Without one, the resource is protected from deletion."""
    enabled: bool = True


class _Remove(Struct, forbid_unknown_fields=True):
    member: str


class _Accept(Struct, forbid_unknown_fields=True):
    difference: str
    enabled: bool = True
    actual: str | None = None


class _Ignore(Struct, forbid_unknown_fields=True):
    property: str
    enabled: bool = True


_ACTIONS: dict[str, Any] = {
    "resize": _Resize,
    "protect": _Protect,
    "remove": _Remove,
    "accept": _Accept,
    "ignore": _Ignore,
    "approve": dict[str, None] | None,
}


def act(call: Call, name: str, stack_id: str, resource: str) -> None:
    group = find_current(call.stack(name, stack_id), resource)
    action = typed_action(call.body({}), _ACTIONS)
    runtime, by = call.runtime, call.author
    try:
        if isinstance(action, _Resize):
            commands.resize_group(runtime, group, action.size, by=by)
        elif isinstance(action, _Protect) and action.member is not None:
            commands.protect_member(runtime, group, action.member, action.enabled, by=by)
        elif isinstance(action, _Protect):
            commands.protect_resource(runtime, group, action.enabled, by=by)
        elif isinstance(action, _Remove):
            commands.remove_member(runtime, group, action.member, by=by)
        elif isinstance(action, _Accept):
            what, enabled = action.difference, action.enabled
            commands.accept_difference(runtime, group, what, enabled, by=by, actual=action.actual)
        elif isinstance(action, _Ignore):
            commands.ignore_property(runtime, group, action.property, action.enabled, by=by)
        else:
            commands.clear_hook(runtime, group, APPROVAL, by=by)
    except commands.NoSuchMember:
        raise not_found("Member", action.member, f" in the group {resource}") from None
