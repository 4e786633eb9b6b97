"""Chooses what to do next with a target's pending notices. It reads no database and no clock."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from orchestrator.datatypes.notices import NoticeType
from orchestrator.models import Notice

FLAPPING_AFTER, FLAPPING_WINDOW = 4, timedelta(minutes=30)
"""A condition is flapping once a target was sent this many notices about it in this time."""
FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=15), timedelta(minutes=5)
"""The pause between the notices of a flapping condition. It doubles with each."""

FLOOD_AFTER, FLOOD_WINDOW = 10, timedelta(minutes=1)
FLOOD_PAUSE = timedelta(seconds=10)


@dataclass(frozen=True)
class Send:
    notice: Notice


@dataclass(frozen=True)
class Fold:
    outdated: Sequence[Notice]
    into: Notice


@dataclass(frozen=True)
class Summarize:
    notices: Sequence[Notice]


@dataclass(frozen=True)
class Wait:
    until: datetime


Step = Send | Fold | Summarize | Wait


def next_step(
    pending: Sequence[Notice], sent: Sequence[tuple[datetime, tuple[str, str]]], now: datetime
) -> Step:
    """`pending` is oldest first. `sent` has the time and subject of each notice that went out
    within `FLAPPING_WINDOW`, oldest first.
    """
    if summary := next((it for it in pending if it.report.type is NoticeType.SUMMARY), None):
        # It holds older news of any stack, so nothing may overtake it.
        return Send(summary) if summary.due_at <= now else Wait(summary.due_at)
    pauses = _flapping(sent)
    by_stack = defaultdict[str, list[Notice]](list)
    for notice in pending:
        by_stack[notice.stack_id or notice.public_id].append(notice)

    def ready_at(queue: Sequence[Notice]) -> datetime:
        """A notice that needs no pause takes the paused ones before it along, to keep the order."""
        if queue[0].attempts:
            return queue[0].due_at
        return min(pauses.get(it.report.subject, it.time) for it in queue)

    queue = min(by_stack.values(), key=ready_at)
    is_flooded = sum(now - time < FLOOD_WINDOW for time, _ in sent) >= FLOOD_AFTER
    ready = max(ready_at(queue), sent[-1][0] + FLOOD_PAUSE) if is_flooded else ready_at(queue)
    if ready > now:
        return Wait(ready)
    if is_flooded and len(pending) > 1:
        return Summarize(pending)
    first = queue[0]
    *outdated, last = (it for it in queue if it.report.subject == first.report.subject)
    return Fold(outdated, last) if outdated and first.report.subject in pauses else Send(first)


def _flapping(sent: Sequence[tuple[datetime, tuple[str, str]]]) -> dict[tuple[str, str], datetime]:
    """Return the subjects that are flapping, each with the end of its pause."""
    times = defaultdict[tuple[str, str], list[datetime]](list)
    for time, subject in sent:
        times[subject].append(time)
    return {
        subject: each[-1] + min(FIRST_PAUSE * 2 ** min(excess, 10), LONGEST_PAUSE)
        for subject, each in times.items()
        if (excess := len(each) - FLAPPING_AFTER) >= 0
    }
