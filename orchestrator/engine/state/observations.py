"""Turns a read of the cloud into a row's `observed`. Polls, checks and scans all come here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.utils.crypto import salted_hmac
from msgspec.structs import replace

from orchestrator.cloud.errors import brief, printable
from orchestrator.datatypes.observed import CHANGED, CloudStatus, Mismatch, Observed, Waiver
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
    found = {it.what: _masked(row, it, secrets) for it in counted}
    accepted = []
    for waiver in row.accepted:
        assert waiver.difference is not None
        if status.is_broken or waiver.what in unread:
            accepted.append(waiver)
        elif waiver.what in found and found[waiver.what].has_values_of(waiver.difference):
            accepted.append(waiver)
            del found[waiver.what]
    kept = (it for it in _differences(row.observed) if it.what in unread)
    return _observed(row.observed, status, [*found.values(), *kept], accepted, now)


def after_read(graph: Graph, row: ResourceRecord, seen: Seen | None, now: datetime) -> Observed:
    """Describe an object from one `observe`, which shows only whether it exists and works.

    Other drift, such as a changed flavor, stays as the last comparison found it.
    """
    status, before = _STATUSES[seen.phase] if seen else CloudStatus.ABSENT, row.observed
    if before and status in (before.status, CloudStatus.BUILDING) and not status.is_broken:
        return before
    if row.was_never_finished or row.external or row.stage == Stage.DELETING:
        return _observed(before, status, (), (), now)  # it is not expected to work
    if not status.is_broken:
        if before and not before.status.is_broken and (row.drift or _has_accepted_status(row)):
            return before
        return _observed(before, status, (), row.accepted, now)
    if row.drift and row.drift.status is status:
        return row.drift
    return after_comparison(graph, row, [broken(seen.detail) if seen else MISSING], now)


def after_repair(row: ResourceRecord, now: datetime) -> Observed:
    """Describe an object whose repair has succeeded. What no repair can correct stays."""
    assert row.observed is not None
    status = CloudStatus.STOPPED if row.suspended else CloudStatus.RUNNING
    status = row.observed.status if _has_accepted_status(row) else status
    left = [it for it in row.observed.differences if not it.is_repairable]
    return _observed(row.observed, status, left, row.accepted, now)


def with_acceptance(row: ResourceRecord, waiver: Waiver) -> Observed:
    before = row.observed
    assert before is not None
    others = [it for it in before.differences if it.what != waiver.what]
    return _observed(before, before.status, others, [*before.accepted, waiver], waiver.at)


def without_acceptance(row: ResourceRecord, what: str, now: datetime) -> Observed:
    before = row.observed
    assert before is not None
    again = [it.difference for it in before.accepted if it.what == what and it.difference]
    found = before.differences if row.is_broken else [*before.differences, *again]
    return _observed(
        before, before.status, found, [it for it in row.accepted if it.what != what], now
    )


def without_ignored(graph: Graph, row: ResourceRecord, seen: Observed) -> Observed:
    ignored = () if seen.status.is_broken else graph.ignored_in(row)
    found = [it for it in seen.differences if it.what not in ignored]
    accepted = [it for it in seen.accepted if it.what not in ignored]
    is_same = len(found) == len(seen.differences) and len(accepted) == len(seen.accepted)
    return seen if is_same else _observed(seen, seen.status, found, accepted, seen.since)


def still_news(
    graph: Graph, news: Mapping[str, tuple[Observed | None, Observed]]
) -> Iterator[tuple[ResourceRecord, Observed]]:
    """Yield what a plan saw of each row, unless something newer is on record by now."""
    for row_id, (before, seen) in news.items():
        if (row := graph.resources.get(row_id)) and row.observed == before and not row.is_busy:
            yield row, without_ignored(graph, row, seen)


def _observed(
    before: Observed | None,
    status: CloudStatus,
    differences: Iterable[Mismatch],
    accepted: Iterable[Waiver],
    now: datetime,
) -> Observed:
    """Build an observation. It keeps its `since` for as long as the drift or the status lasts."""
    found = sorted(differences, key=lambda it: (it.what != STATUS, it.word == CHANGED, it.what))
    *first, last = dict.fromkeys(it.word for it in found) or [""]
    summary = " and ".join(filter(None, [", ".join(first), last])).capitalize()
    after = Observed(status, now, tuple(found), summary, tuple(accepted))
    if before and bool(before.differences) == bool(found) and (found or before.status is status):
        return replace(after, since=before.since)
    return after


def _differences(observed: Observed | None) -> Sequence[Mismatch]:
    return observed.differences if observed else ()


def _has_accepted_status(row: ResourceRecord) -> bool:
    return any(it.what == STATUS for it in row.accepted)


def _counts(graph: Graph, row: ResourceRecord, difference: Difference) -> bool:
    """False for a property that is ignored, or that differs because of an unfinished operation."""
    if difference.is_fatal or difference.what == STATUS:
        return True
    is_in_use = row.stage == Stage.CREATED and row.role == Role.CURRENT
    is_excused = difference.what in (*row.unapplied, *graph.ignored_in(row))
    return is_in_use and not (is_excused or graph.uses_a_released_object(row))


def _masked(row: ResourceRecord, difference: Difference, secrets: list[Any]) -> Mismatch:
    # If a secret was expected, what took its place is probably one too.
    is_hidden = difference.is_secret or is_secret(row.properties.get(difference.what))

    def safe(text: str) -> str:
        lines = [printable(brief(it)) for it in scrub(text, secrets).splitlines()]
        if len(lines) > MOST_LINES:
            lines[MOST_LINES - 1 :] = [f"(and {len(lines) - MOST_LINES + 1:,} more)"]
        return MASK if is_hidden else "\n".join(lines)

    whole = difference.expected, difference.actual
    expected, actual = map(safe, whole)
    # The digest is keyed, since readers can see it, and could otherwise try out guesses.
    is_told_in_full = difference.is_fatal or (expected, actual) == whole
    digest = (
        "" if is_told_in_full else salted_hmac(row.id, repr(whole), algorithm="sha256").hexdigest()
    )
    return Mismatch(
        difference.what, expected, actual, difference.is_repairable, difference.word, digest
    )
