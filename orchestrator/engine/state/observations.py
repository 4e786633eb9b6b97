"""Turns a read of the cloud into a row's `observed`. Polls, checks and scans all come here."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from orchestrator.cloud.errors import brief, printable
from orchestrator.datatypes.observed import CHANGED, CloudStatus, Mismatch, Observed
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Role
from orchestrator.language.values import MASK, is_secret, scrub
from orchestrator.resources.base import Phase, Seen
from orchestrator.resources.differences import MISSING, RUNNING, STATUS, UNREAD, Difference, broken

from .graph import Graph
from .records import ResourceRecord
from .secrets import quotable

MOST_LINES = 20
_STATUSES = {
    Phase.BUSY: CloudStatus.BUILDING,
    Phase.READY: CloudStatus.RUNNING,
    Phase.SUSPENDED: CloudStatus.STOPPED,
    Phase.FAILED: CloudStatus.ERROR,
}


def after_comparison(
    graph: Graph, row: ResourceRecord, differences: Sequence[Difference], now: datetime
) -> Observed:
    """Describe an object that was compared with its definition. Secrets are masked."""
    if any(it.is_fatal for it in differences):
        status = CloudStatus.ABSENT if MISSING in differences else CloudStatus.ERROR
    else:
        statuses = (it for it in differences if it.what == STATUS)
        is_stopped = next((it.word != RUNNING for it in statuses), row.suspended)
        status = CloudStatus.STOPPED if is_stopped else CloudStatus.RUNNING
    unread = {it.what for it in differences if it.word == UNREAD}
    counted = [it for it in differences if it.what not in unread and _counts(graph, row, it)]
    secrets = quotable(graph, row) if counted else []
    found = [_masked(row, it, secrets) for it in counted]
    found += (it for it in (row.drift.differences if row.drift else ()) if it.what in unread)
    return _with(row, status, found, now)


def _with(
    row: ResourceRecord, status: CloudStatus, found: Sequence[Mismatch], now: datetime
) -> Observed:
    if not found:
        return _plain(row, status, now)
    found = sorted(found, key=lambda it: (it.what != STATUS, it.word == CHANGED, it.what))
    *first, last = dict.fromkeys(it.word for it in found)
    summary = " and ".join(filter(None, [", ".join(first), last])).capitalize()
    return Observed(status, row.drift.since if row.drift else now, tuple(found), summary)


def after_repair(row: ResourceRecord, now: datetime) -> Observed:
    """Describe an object whose repair has succeeded. What no repair can correct stays."""
    status = CloudStatus.STOPPED if row.suspended else CloudStatus.RUNNING
    assert row.drift is not None
    return _with(row, status, [it for it in row.drift.differences if not it.is_repairable], now)


def _counts(graph: Graph, row: ResourceRecord, difference: Difference) -> bool:
    """False for a property that differs because of an operation that has not finished."""
    if difference.is_fatal or difference.what == STATUS:
        return True
    is_in_use = row.stage == Stage.CREATED and row.role == Role.CURRENT
    is_applied = difference.what not in row.unapplied and not graph.uses_a_released_object(row)
    return is_in_use and is_applied


def _masked(row: ResourceRecord, difference: Difference, secrets: list[Any]) -> Mismatch:
    # If a secret was expected, what took its place is probably one too.
    is_hidden = difference.is_secret or is_secret(row.properties.get(difference.what))

    def safe(text: str) -> str:
        lines = [printable(brief(it)) for it in scrub(text, secrets).splitlines()]
        if len(lines) > MOST_LINES:
            lines[MOST_LINES - 1 :] = [f"(and {len(lines) - MOST_LINES + 1:,} more)"]
        return MASK if is_hidden else "\n".join(lines)

    texts = map(safe, (difference.expected, difference.actual))
    return Mismatch(
        difference.what, next(texts), next(texts), difference.is_repairable, difference.word
    )


def after_read(graph: Graph, row: ResourceRecord, seen: Seen | None, now: datetime) -> Observed:
    """Describe an object from one `observe`, which shows only whether it exists and works.

    Other drift, such as a changed flavor, stays as the last comparison found it.
    """
    status, before = _STATUSES[seen.phase] if seen else CloudStatus.ABSENT, row.observed
    if before and status in (before.status, CloudStatus.BUILDING) and not status.is_broken:
        return before
    if row.was_never_finished or row.external or row.stage == Stage.DELETING:
        return _plain(row, status, now)  # it is not expected to work, so that is no drift
    if not status.is_broken:
        return row.drift if row.drift and not row.is_broken else _plain(row, status, now)
    if row.drift and row.drift.status is status:
        return row.drift
    return after_comparison(graph, row, [broken(seen.detail) if seen else MISSING], now)


def _plain(row: ResourceRecord, status: CloudStatus, now: datetime) -> Observed:
    before = row.observed
    return before if before and not row.drift and before.status is status else Observed(status, now)


def still_news(
    graph: Graph, news: Mapping[str, tuple[Observed | None, Observed]]
) -> Iterator[tuple[ResourceRecord, Observed]]:
    """Yield what a plan saw of each row, unless something newer is on record by now."""
    for row_id, (before, seen) in news.items():
        if (row := graph.resources.get(row_id)) and row.observed == before and not row.is_busy:
            yield row, seen
