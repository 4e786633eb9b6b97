"""Tells a stack's events as operations, each of which opens to a line per resource and action.

An operation is the events of one command. Events that no command caused, such as those of drift
scans, make one operation for each minute. The database does the grouping, so no more events are
loaded than are shown.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import islice
from typing import Any

from django.db.models import Case, Count, F, IntegerField, Max, Min, Q, QuerySet, When
from django.db.models.functions import TruncMinute
from django.utils.text import capfirst

from orchestrator.datatypes import events as details
from orchestrator.datatypes.commands import Autoscale, Outcome, Replace
from orchestrator.datatypes.status import Action, Kind, Progress, State
from orchestrator.models import Command, Event, Stack

from .events import event_of

Json = dict[str, Any]

_IS_TRANSITION = Q(detail__isnull=True) | Q(detail__code__in=("allowed", "failed_inside"))
"""A change of status, as opposed to a remark, which only repeats the status."""
_COUNTED: dict[str, str] = {
    Action.CREATE: "created",
    Action.ADOPT: "adopted",
    Action.UPDATE: "changed",
    Action.DELETE: "deleted",
    Action.SUSPEND: "suspended",
    Action.RESUME: "resumed",
    Action.CHECK: "checked",
}
_OUTCOMES: dict[str, tuple[str, str]] = {
    Outcome.COMPLETE: ("Complete", "complete"),
    Outcome.DELIVERED: ("Complete", "complete"),
    Outcome.FAILED: ("Failed", "failed"),
    Outcome.ROLLED_BACK: ("Rolled back", "drifted"),
    Outcome.SUPERSEDED: ("Interrupted", "cut_short"),
    Outcome.DECLINED: ("Declined", "cut_short"),
}
"""Each outcome's label and colour."""


@dataclass(frozen=True)
class Span:
    """Selects one operation's events, by their command (or 0) and their numbers."""

    command: int
    first: int
    last: int

    @property
    def key(self) -> str:
        return f"{self.command}-{self.first}"

    def of(self, events: QuerySet[Event]) -> QuerySet[Event]:
        return events.filter(command=self.command, number__range=(self.first, self.last))


def newest_spans(events: QuerySet[Event], limit: int) -> list[Span]:
    """The newest operations that have any of these events."""
    ends = {"first": Min("number"), "last": Max("number")}
    caused = events.filter(command__gt=0).values("command").annotate(**ends).order_by("-command")
    others = events.filter(command=0).values("command", minute=TruncMinute("time"))
    spans = (
        [Span(it["command"], it["first"], it["last"]) for it in found[:limit]]
        for found in (caused, others.annotate(**ends).order_by("-first"))
    )
    return list(islice(merge(*spans, key=lambda it: -it.first), limit))


def summaries(stack: Stack, spans: Sequence[Span]) -> list[Json]:
    """Who asked for each operation, what it did, and how it ended."""
    ids = [it.command for it in spans if it.command]
    commands = stack.commands.defer("payload").in_bulk(ids)
    counts, causes = _counts(stack, ids), _causes(stack, list(commands.values()))
    firsts = {it.number: it for it in stack.events.filter(number__in=[it.first for it in spans])}
    found = []
    for span in spans:
        if command := commands.get(span.command):
            summary = _of_command(command, causes.get(command.id, command.cause))
        else:
            summary = _without_command(firsts[span.first])
        is_counted = not command or command.kind != Kind.MARK  # a mark is stored as a failed check
        counted = counts[span.command] if is_counted else Counter()
        words = (f"{counted[it]:,} {it}" for it in (*_COUNTED.values(), "failed") if counted[it])
        found.append({"key": span.key, "counts": ", ".join(words), **summary})
    return found


def _of_command(command: Command, cause: str) -> Json:
    if command.progress != Progress.DONE:
        doing = "Running" if command.rollback_to is None else "Rolling back"
        outcome, condition = doing, "in_progress"
    elif command.kind == Kind.CANCEL and command.outcome != Outcome.FAILED:
        (outcome, condition), cause = _OUTCOMES[Outcome.COMPLETE], ""  # it did as it was asked
    else:
        outcome, condition = _OUTCOMES.get(command.outcome, ("Ended", "cut_short"))
    arguments, scaling = command.arguments, command.scaling
    notes = [arguments.because] if isinstance(arguments, Autoscale | Replace) else []
    if scaling and scaling.before != scaling.after:
        notes.insert(0, f"from {scaling.before:,} to {scaling.after:,} members")
    return {
        "title": capfirst(command.summary or command.kind),
        "by": command.author,
        "started_at": command.accepted_at,
        "finished_at": command.ended_at,
        "outcome": outcome,
        "condition": condition,
        "note": " ".join(filter(None, [capfirst(": ".join(notes)), *command.remarks])),
        "cause": capfirst(cause) if command.outcome == Outcome.DECLINED else cause,
    }


def _without_command(first: Event) -> Json:
    """A drift scan, or an operation whose command retention has deleted."""
    is_scan = not first.command and isinstance(
        first.detail, details.DriftFound | details.DriftEnded
    )
    shown = event_of(first)
    return {
        "title": "Drift scan" if is_scan else "Earlier events",
        "note": f"{first.path}: {shown['reason']}" if is_scan else "",
        **dict.fromkeys(("by", "cause"), ""),
        "started_at": first.time,
        "finished_at": None,
        "outcome": shown["label"] if is_scan else "Ended",
        "condition": shown["condition"] if is_scan else "cut_short",
    }


def _holders(stack: Stack) -> Q:
    """Selects the events of the stack itself, and of its groups and nested stacks."""
    return Q(resource_id__in=Stack.objects.filter(root=stack).values("owner_id"))


def _counts(stack: Stack, ids: Sequence[int]) -> dict[int, Counter[str]]:
    """For each command, how many resources it created, changed and so on."""
    ends = stack.events.filter(command__in=ids, detail__isnull=True)
    ends = ends.exclude(state=State.IN_PROGRESS).exclude(_holders(stack))
    found: dict[int, Counter[str]] = defaultdict(Counter)
    for command, action, state, count in ends.values_list("command", "action", "state").annotate(
        Count("resource_id", distinct=True)
    ):
        found[command]["failed" if state == State.FAILED else _COUNTED.get(action, "")] += count
    return found


def _causes(stack: Stack, commands: Sequence[Command]) -> dict[int, str]:
    """Why each of the commands that failed or was interrupted did, as the stack's status said."""
    ids = [it.id for it in commands if it.outcome in (Outcome.FAILED, Outcome.SUPERSEDED)]
    failures = stack.events.filter(command__in=ids, resource_id="", state=State.FAILED)
    # The last one counts, but a rollback's own failure counts most.
    in_order = failures.order_by(Case(When(action=Action.ROLLBACK, then=1), default=0), "number")
    return dict(in_order.values_list("command", "reason"))


def lines(stack: Stack, span: Span, events: QuerySet[Event], limit: int) -> Json:
    """The operation's events among these, folded. Failures come first, then the rest in order."""
    own = stack.events.filter(command=span.command, resource_id="", action=Action.ROLLBACK)
    rollback = own.aggregate(it=Min("number"))["it"] or span.last + 1
    chosen = span.of(events)
    if (innermost := chosen.exclude(_holders(stack) & _IS_TRANSITION)).exists():
        chosen = innermost  # the status of what holds them only repeats theirs
    folded = (
        chosen.values(
            "resource_id",
            "action",
            remark=Case(
                When(_IS_TRANSITION, then=0), default=F("number"), output_field=IntegerField()
            ),
            is_rollback=Case(When(number__gte=rollback, then=True), default=False),
        )
        .annotate(first=Min("number"), last=Max("number"))
        .annotate(failure=Min("number", filter=Q(state=State.FAILED) & _IS_TRANSITION))
        .order_by(F("failure").asc(nulls_last=True), "first")
    )
    rows = list(folded[: limit + 1])
    numbers = {it[end] for it in rows for end in ("first", "last")}
    ends = {it.number: it for it in stack.events.filter(number__in=numbers)}
    shown = [_line(ends[it["first"]], ends[it["last"]], it["is_rollback"]) for it in rows[:limit]]
    return {"lines": shown, "has_more": len(rows) > limit}


def _line(first: Event, last: Event, is_rollback: bool) -> Json:
    line = event_of(last)
    is_timed = first is not last and first.state == State.IN_PROGRESS != last.state
    return line | {
        "number": first.number,
        "reason": line["reason"] or event_of(first)["reason"],
        "started_at": first.time,
        "finished_at": last.time if is_timed else None,
        "is_rollback": is_rollback,
    }
