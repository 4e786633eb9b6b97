"""Stored plans: making one, applying it, and following its command. Heat has no such routes."""

from contextlib import suppress
from http import HTTPStatus

import msgspec
from django.db.models import Q
from django.http import HttpResponse, JsonResponse

from orchestrator import commands
from orchestrator.datatypes.change_sets import Commit, Terms
from orchestrator.datatypes.commands import Apply, Outcome
from orchestrator.datatypes.status import Action, Kind, Progress, State
from orchestrator.json_bodies import Shape
from orchestrator.language.bundle import Source
from orchestrator.models import ChangeSet, Command, Event, Stack

from ..identity.errors import Throttled
from ..identity.throttle import throttled
from .calls import Call, Json, admits_plan_only, timestamp
from .changes import terms
from .errors import Fault, bad_request, not_found
from .inputs import count, flag
from .plan_documents import describe_plan

EVENTS_AT_ONCE = 1000

_REQUEST: dict[str, Shape] = {
    "stack_name": str,
    "template_file": str,
    "files": {str: str},
    "environment_files?": [str],
    "parameters?": dict,
    "tags?": (str, [str], None),
    "commit?": (dict, None),
}


@admits_plan_only
def create(call: Call) -> HttpResponse:
    body = call.body(_REQUEST)
    name, roots = body["stack_name"], call.project.stacks.filter(parent=None, deleted_at=None)
    stack = roots.filter(name=name).first() or roots.filter(id=name).first()
    source = _source(body)
    if stack and not call.caller.may_change:
        _limit_guesses(call, stack, source)
    given = terms(body, stack.latest_revision() if stack else None)
    tags, repairs = None if body.get("tags") is None else given["tags"], flag(body, "converge")
    proposal = commands.propose_files(
        call.runtime,
        stack or call.project,
        name,
        source,
        Apply(
            rollback=given["rollback"],
            keep_sizes=flag(body, "keep_sizes"),
            back_up=flag(body, "back_up"),
            repair=repairs,
            converge=repairs,
        ),
        Terms(
            given.get("timeout_minutes"),
            None if tags is None else tuple(tags),
            commit=_commit(body),
        ),
        by=call.author,
        withholds_secrets=not call.caller.may_change,
    )
    plan = _summary(call, proposal.change_set) | describe_plan(call, proposal)
    return JsonResponse({"plan": plan}, status=HTTPStatus.CREATED)


def show(call: Call, plan_id: str) -> Json:
    change_set = _find(call, plan_id)
    command, after = change_set.command, count(call.query, "after") or 0
    return {"plan": _summary(call, change_set), "run": command and _run(call, command, after)}


def apply(call: Call, plan_id: str) -> HttpResponse:
    commands.apply_change_set(call.runtime, _find(call, plan_id), by=call.author)
    answer = {"plan": _summary(call, _find(call, plan_id))}
    return JsonResponse(answer, status=HTTPStatus.ACCEPTED)


class _WrongGuess(Exception):
    pass


def _limit_guesses(call: Call, stack: Stack, source: Source) -> None:
    """A plan tells whether a hidden parameter changes, so a change counts as a wrong password."""
    try:
        with suppress(_WrongGuess), throttled(call.request, stack.id, failure=_WrongGuess):
            if commands.guesses_a_secret(call.runtime, stack, source):
                raise _WrongGuess
    except Throttled as wait:
        what = "Too many plans from your address have changed a hidden parameter of this stack."
        message = f"{what} Try again in {wait.seconds} s."
        raise Fault(wait.status, wait.kind, message) from None


def _source(body: Json) -> Source:
    files, environments = body["files"], body.get("environment_files", [])
    if lacking := [it for it in (body["template_file"], *environments) if it not in files]:
        raise bad_request(f"'files' lacks '{lacking[0][:255]}'.")
    return Source(body["template_file"], files, environments, body.get("parameters", {}))


def _commit(body: Json) -> Commit | None:
    try:
        return msgspec.convert(body["commit"], Commit) if body.get("commit") else None
    except msgspec.ValidationError as error:
        raise bad_request(f"'commit' is not valid: {error}.") from None


def _find(call: Call, plan_id: str) -> ChangeSet:
    if (change_set := call.project.change_sets.filter(id=plan_id).first()) is None:
        raise not_found("plan", plan_id)
    if change_set.root:
        change_set.root.project = call.project  # it has `requested_by` set to the caller
    return change_set


def _summary(call: Call, change_set: ChangeSet) -> Json:
    return {
        "id": change_set.id,
        "url": call.runtime.public_url + change_set.get_absolute_url(),
        "action": change_set.intent,
        "stack_name": change_set.name,
        "stack_id": change_set.root_id,
        "state": change_set.state_at(call.runtime.now()),
        "author": change_set.author,
        "reviewer": change_set.reviewer,
        "commit": msgspec.to_builtins(change_set.terms.commit),
    }


def _run(call: Call, command: Command, after: int) -> Json:
    """The command's events past the number `after`, and its outcome once it has no more.

    A cancel counts as part of the command, since it does the rollback.
    """
    later = Command.objects.filter(root=command.root_id, id__gt=command.id).defer("payload")
    superseding = later.filter(kind__in=[it for it in Kind if it.supersedes]).order_by("id")
    successor = superseding.first() if command.outcome == Outcome.SUPERSEDED else None
    parts = [command, successor] if successor and successor.kind == Kind.CANCEL else [command]
    own = Q(root=command.root_id, command__in=[it.id for it in parts])
    events = list(Event.objects.filter(own, number__gt=after).order_by("number")[:EVENTS_AT_ONCE])
    has_ended = parts[-1].progress == Progress.DONE and len(events) < EVENTS_AT_ONCE
    return {
        "stack_url": f"{call.runtime.public_url}/stacks/{command.root_id}/",
        "revision": command.revision,
        "events": list(map(_event, events)),
        "outcome": command.outcome if has_ended else None,
        "cause": _cause(command, successor, own) if has_ended else "",
    }


def _event(event: Event) -> Json:
    return {
        "number": event.number,
        "time": timestamp(event.time),
        "path": event.path or event.name,
        "status": event.status,
        "reason": event.reason,
    }


def _cause(command: Command, successor: Command | None, own: Q) -> str:
    if command.outcome == Outcome.COMPLETE:
        return ""
    failures = Event.objects.filter(own, state=State.FAILED).order_by("number")
    of_stack = failures.filter(resource_id="")
    if successor:
        cause = f"{successor.author} {Kind(successor.kind).past_tense} the stack meanwhile"
        cause = f"{successor.author} cancelled it" if successor.kind == Kind.CANCEL else cause
    elif first := of_stack.exclude(action=Action.ROLLBACK).first():
        cause = first.reason
    else:  # a later command holds the stack's status
        first = failures.first()
        cause = command.cause or (f"{first.path}: {first.reason}" if first else "")
    if rollback := of_stack.filter(action=Action.ROLLBACK).last():
        return f"{cause.rstrip('.')}. The rollback failed too: {rollback.reason}"
    return cause
