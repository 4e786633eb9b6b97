"""Requests that change a stack."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any, Literal

from django.http import HttpResponse, JsonResponse
from msgspec import Struct

from orchestrator import commands
from orchestrator.datatypes.change_sets import Approval
from orchestrator.json_bodies import Shape
from orchestrator.language.bundle import Source
from orchestrator.models import Revision, Stack
from orchestrator.models.stacks import LONGEST_TAG, MOST_TAGS

from .calls import Call, Json, link
from .errors import bad_request, not_supported
from .inputs import count, flag, typed_action, words
from .sources import SOURCE, amended, body_with_files, source_from
from .transfer import adoption

LONGEST_TIMEOUT_MINUTES = 10_000_000

UPDATE: dict[str, Shape] = {**SOURCE, "tags?": (str, [str], None)}
CREATE: dict[str, Shape] = {**UPDATE, "stack_name": str, "adopt_stack_data?": (str, dict, None)}

_ACTIONS: dict[str, Callable[..., None]] = {
    "suspend": commands.suspend_stack,
    "resume": commands.resume_stack,
    "check": commands.check_stack,
    "cancel_update": partial(commands.cancel_stack, rollback=True),
    "cancel_without_rollback": commands.cancel_stack,
}


class _Protect(Struct, forbid_unknown_fields=True):
    enabled: bool


class _RequireApproval(Struct, forbid_unknown_fields=True):
    level: Literal["none", "destructive", "all"]


_SETTINGS = {"protect": _Protect, "approval": _RequireApproval}


def create(call: Call) -> HttpResponse:
    body = body_with_files(call, CREATE)
    source, export = adoption(body) if body.get("adopt_stack_data") else (source_from(body), {})
    stack = commands.create_stack(
        call.runtime,
        call.project,
        body["stack_name"],
        source,
        by=call.author,
        adopt=export.get("resources"),
        former_id=export.get("id") or "",
        **terms({**body, "tags": body.get("tags") or export.get("tags")}),
    )
    url = call.url("stacks", stack.name, stack.id)
    answer = {"stack": {"id": stack.id, "links": [link(url)]}}
    return JsonResponse(answer, status=HTTPStatus.CREATED, headers={"Location": url})


def update(call: Call, name: str, stack_id: str) -> HttpResponse:
    stack = call.stack(name, stack_id)
    source, given = read_update(call, stack)
    commands.update_stack(call.runtime, stack, source, by=call.author, **given)
    return HttpResponse(status=HTTPStatus.ACCEPTED)


def read_update(call: Call, stack: Stack) -> tuple[Source, dict[str, Any]]:
    """Parse an update request into its source and options.

    A PUT replaces the source and a PATCH amends it. Timeout and rollback keep their values unless
    the request sets them.
    """
    if stack.parent_id:
        raise not_supported(f"'{stack.name}' is a nested stack. Update '{stack.root.name}'.")
    body, last = body_with_files(call, UPDATE), stack.latest_revision()
    given = terms(body, last) | {
        name: flag(body, name) for name in ("keep_sizes", "converge", "back_up")
    }
    if call.request.method == "PUT":
        return source_from(body), given
    if body.get("tags") is None:
        given["tags"] = None
    standing = stack.effective_revision()
    return amended(standing.source, body), given | {"based_on": standing.number}


def terms(body: Json, last: Revision | None = None) -> dict[str, Any]:
    tags = words(body.get("tags"))
    is_fit = (len(tag) <= LONGEST_TAG and tag.isprintable() and "," not in tag for tag in tags)
    if len(tags) > MOST_TAGS or not all(is_fit):
        rule = f"up to {LONGEST_TAG} printable characters without a comma"
        raise bad_request(f"Give up to {MOST_TAGS} tags, each of {rule}.")
    if (minutes := count(body, "timeout_mins") or 0) > LONGEST_TIMEOUT_MINUTES:
        raise bad_request(f"'timeout_mins' may be up to {LONGEST_TIMEOUT_MINUTES:,}.")
    rollback = not flag(body, "disable_rollback", default=not (last and last.rollback))
    return {"tags": tags, "rollback": rollback} | ({"timeout_minutes": minutes} if minutes else {})


def delete(call: Call, name: str, stack_id: str) -> HttpResponse:
    commands.delete_stack(call.runtime, call.stack(name, stack_id), by=call.author)
    return HttpResponse(status=HTTPStatus.NO_CONTENT)


def act(call: Call, name: str, stack_id: str) -> None:
    stack, body = call.stack(name, stack_id), call.body({})
    if len(body) != 1 or (asked := next(iter(body))) not in (*_ACTIONS, *_SETTINGS):
        raise bad_request(f"Send exactly one of these keys: {', '.join([*_ACTIONS, *_SETTINGS])}.")
    if asked in _ACTIONS:
        _ACTIONS[asked](call.runtime, stack, by=call.author)
    elif isinstance(setting := typed_action(body, _SETTINGS), _Protect):
        commands.protect_stack(call.runtime, stack, setting.enabled, by=call.author)
    else:
        level = Approval[setting.level.upper()]
        commands.require_in_stack(call.runtime, stack, level, by=call.author)
