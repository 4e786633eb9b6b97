"""Finding, listing and showing stacks."""

import json
from functools import cache
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.http import HttpResponse, HttpResponseRedirect

from orchestrator.datatypes.change_sets import Approval
from orchestrator.datatypes.conditions import in_force
from orchestrator.datatypes.status import MAKING, Action, Kind, Progress, State
from orchestrator.engine.eval.scope import pseudo_parameters
from orchestrator.language.values import MASK, is_secret, masked
from orchestrator.models import Command, Revision, Stack, Tag
from orchestrator.models.stacks import MOST_TAGS
from orchestrator.models.statements import Prepared

from .calls import Call, Json, link, timestamp
from .errors import not_found
from .inputs import by_status, count, flag, is_ascending, page, values, words
from .reasons import stack_reason

NO_DESCRIPTION = "No description"

_FILTERS = {
    "id": ("id",),
    "name": ("name", "stack_name"),
    "owner": ("username", "stack_owner"),
    "parent": ("owner_id", "parent"),
    "project": ("tenant",),
    "reason": ("stack_status_reason",),
}
_SORT_KEYS = {
    **dict.fromkeys(("name", "stack_name"), "name"),
    **dict.fromkeys(("status", "stack_status"), "state"),
    **dict.fromkeys(("created_at", "creation_time"), "created_at"),
    **dict.fromkeys(("updated_at", "updated_time"), "updated_at"),
}


def lookup(call: Call, reference: str, rest: str = "") -> HttpResponse:
    """Redirect a stack's name or id to its full URL. Only an id finds a deleted stack."""
    if (found := _referred_to.first(call.project.id, reference)) is None:
        raise not_found("Stack", reference)
    query = f"?{call.query.urlencode()}" if call.query else ""
    return HttpResponseRedirect(call.url("stacks", *found) + quote(rest) + query)


@Prepared
def _referred_to(project_id: str, reference: str) -> QuerySet[Any]:
    """The stack with this id, or else a live one with this name, preferring a root stack."""
    by_id = Stack.objects.filter(project_id=project_id, id=reference).values("id")
    by_name = Stack.objects.filter(project_id=project_id, name=reference, deleted_at=None)
    either = Stack.objects.filter(id__in=by_id.union(by_name.values("id"), all=True))
    order = Case(When(id=reference, then=0), default=1), F("parent").asc(nulls_first=True)
    return either.order_by(*order).values_list("name", "id")[:1]


def within(stack_id: str, depth: int) -> QuerySet[Stack]:
    """The stack and its nested stacks down to `depth` levels, including deleted ones."""
    keys = ("parent__" * n + "id" for n in range(min(depth, settings.HEARTH_LIMITS.nesting) + 1))
    levels = [Stack.objects.filter(**{key: stack_id}).values("id") for key in keys]
    return Stack.objects.filter(id__in=levels[0].union(*levels[1:], all=True))


def index(call: Call) -> Json:
    everything, query = _described(call).defer("parameters", "outputs"), call.query
    matching = _matching(everything, call)
    keys = [_SORT_KEYS[it] for it in values(query, "sort_keys") if it in _SORT_KEYS]
    order = [  # databases differ on where nulls go
        F(key).asc(nulls_first=True) if is_ascending(query) else F(key).desc(nulls_last=True)
        for key in (*keys, "created_at", "id")
    ]
    # The marker keeps its place even if it has been deleted since the last page.
    marker = query.get("marker")
    placed = (
        everything.filter(Q(id__in=matching.values("id")) | Q(id=marker)) if marker else matching
    )
    ordered = placed.order_by(*order)
    if marker or "limit" in query:
        in_order = ordered.values_list("id", flat=True)
        ids = page(list(in_order if marker else in_order[: count(query, "limit")]), query)
        found = everything.in_bulk(ids)
        stacks = [found[it] for it in ids]
    else:
        stacks = list(ordered)
    owner = {"project": call.project.id} if flag(query, "global_tenant") else {}
    answer: Json = {"stacks": [_summary(call, it, _tag_names(it)) | owner for it in stacks]}
    if stacks and len(stacks) == count(query, "limit"):
        following = query.copy()
        following["marker"] = stacks[-1].id
        answer["links"] = [link(f"{call.url('stacks')}?{following.urlencode()}", "next")]
    return answer | ({"count": matching.count()} if flag(query, "with_count") else {})


def detail(call: Call) -> Json:
    stacks = _matching(_described(call), call).order_by("-created_at")
    return {"stacks": [_details(call, it, _tag_names(it), with_outputs=True) for it in stacks]}


def show(call: Call, name: str, stack_id: str) -> Json:
    if (stack := _one_described.first(call.project.id, stack_id, name)) is None:
        raise not_found("Stack", name)
    with_outputs = flag(call.query, "resolve_outputs", default=True) and not stack.deleted_at
    return {"stack": _details(call, stack, _tags_of(stack.id), with_outputs=with_outputs)}


def list_outputs(call: Call, name: str, stack_id: str) -> Json:
    outputs = call.stack(name, stack_id).outputs
    return {"outputs": [_named(key, output) for key, output in outputs.items()]}


def show_output(call: Call, name: str, stack_id: str, key: str) -> Json:
    if (output := call.stack(name, stack_id).outputs.get(key)) is None:
        raise not_found("Output", key)
    return {"output": _output(call, key, output)}


def as_text(value: Any, *, is_json: bool) -> str:
    """A parameter's value as Heat shows it: a string, since strict clients accept no other."""
    if is_secret(value):
        return MASK
    if (is_json or isinstance(value, dict)) and value != "":
        return json.dumps(masked(value))
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _described(call: Call) -> QuerySet[Any]:
    return _all_described().filter(project_id=call.project.id).prefetch_related("tags")


def _tag_names(stack: Stack) -> list[str]:
    return [tag.name for tag in stack.tags.all()]


@cache
def _all_described() -> QuerySet[Any]:
    revisions = Revision.objects.filter(root_id=OuterRef("root_id"))
    latest = revisions.order_by("-number")[:1]
    deletes = Command.objects.filter(
        root=OuterRef("root_id"), kind=Kind.PRUNE, resource_id=OuterRef("owner_id")
    )
    return Stack.objects.annotate(
        awaits_delete=Exists(deletes.filter(progress__in=(Progress.WAITING, Progress.RUNNING))),
        owner=Subquery(revisions.filter(number=1).values("author")),
        timeout=Subquery(latest.values("timeout_minutes")),
        rollback=Subquery(latest.values("rollback")),
        updated_at=Case(When(~Q(action__in=(Action.INIT, *MAKING)), then="started_at")),
    )


@Prepared
def _one_described(project_id: str, stack_id: str, name: str) -> QuerySet[Any]:
    return _all_described().filter(project_id=project_id, id=stack_id, name=name)


@Prepared
def _tags_of(stack_id: str) -> QuerySet[Tag, str]:
    return Tag.objects.filter(stack_id=stack_id).values_list("name", flat=True)


def _matching(stacks: QuerySet[Any], call: Call) -> QuerySet[Any]:
    def having(*tags: str) -> Q:
        return Q(Exists(Tag.objects.filter(stack=OuterRef("id"), name__in=tags)))

    def having_all(tags: list[str]) -> Q:
        return Q(*map(having, tags[: MOST_TAGS + 1]))  # no stack has more tags than that

    query = call.query
    statuses = values(query, "status", "stack_status")
    wanted = by_status(statuses, values(query, "action", "stack_action"))
    for column, names in _FILTERS.items():
        if given := values(query, *names):
            wanted &= Q(**{f"{column}__in": given})
    unless = {
        "show_deleted": Q(deleted_at=None),
        "show_nested": Q(parent=None),
        "show_hidden": ~having(*settings.HEARTH_HIDDEN_TAGS),
    }
    wanted &= Q(*(rule for name, rule in unless.items() if not flag(query, name)))
    for name in ("tags", "tags_any", "not_tags", "not_tags_any"):
        if tags := words(query.get(name)):
            rule = having(*tags) if name.endswith("any") else having_all(tags)
            wanted &= ~rule if name.startswith("not") else rule
    return stacks.filter(wanted)


def _summary(call: Call, stack: Any, tags: list[str]) -> Json:
    # Only a worker writes a nested stack's status. Report a pending delete as in progress, so that
    # a polling client does not see the previous status.
    if stack.awaits_delete and stack.state != State.IN_PROGRESS and not stack.deleted_at:
        stack.action, stack.state, stack.reason = Action.DELETE, State.IN_PROGRESS, ""
    return {
        "id": stack.id,
        "links": [link(call.url("stacks", stack.name, stack.id))],
        "stack_name": stack.name,
        "description": stack.description or NO_DESCRIPTION,
        "stack_status": stack.status,
        "stack_status_reason": stack_reason(stack.action, stack.state, stack.reason, stack.failure),
        "creation_time": timestamp(stack.created_at),
        "updated_time": timestamp(stack.updated_at),
        "deletion_time": timestamp(stack.deleted_at),
        "stack_owner": stack.owner,
        "parent": stack.parent_id,
        "stack_user_project_id": None,
        "tags": tags,
        "health": stack.health,
        "conditions": [
            {"code": it.code, "message": it.message, "since": timestamp(it.since)}
            for it in in_force(stack.conditions, call.runtime.now())
        ],
    }


def _details(call: Call, stack: Any, tags: list[str], *, with_outputs: bool) -> Json:
    given = {
        name: as_text(value, is_json=name in stack.json_parameters)
        for name, value in stack.parameters.items()
    }
    pseudo = pseudo_parameters(stack.project_id, stack.name, stack.id, is_hot=stack.is_hot)
    shown = _summary(call, stack, tags) | {
        "template_description": stack.description or NO_DESCRIPTION,
        "parameters": pseudo | given,
        "protected": stack.is_protected,
        "approval": Approval(max(stack.approval, call.project.approval)).name.lower(),
        "disable_rollback": not stack.rollback,
        "timeout_mins": stack.timeout,
        "capabilities": [],
        "notification_topics": [],
    }
    if with_outputs:
        shown["outputs"] = [_output(call, key, output) for key, output in stack.outputs.items()]
    return shown


def _named(key: str, output: Json) -> Json:
    return {"output_key": key, "description": output["description"] or "No description given"}


def _output(call: Call, key: str, output: Json) -> Json:
    error = output.get("heat_error") or output.get("error")
    shown = _named(key, output) | {"output_value": call.shown(output["value"])}
    return shown | ({"output_error": error} if error else {})
