"""Turns a read of the cloud into a row's `observed`. Polls, checks and scans all come here."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from orchestrator.cloud.errors import brief, printable
from orchestrator.datatypes.observed import CloudStatus, Mismatch, Observed
from orchestrator.datatypes.stages import Stage
from orchestrator.language.values import scrub
from orchestrator.resources.base import Phase, Seen
from orchestrator.resources.differences import MISSING, RUNNING, Difference, broken

from .graph import Graph
from .records import ResourceRecord
from .secrets import quotable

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
        statuses = (it for it in differences if it.what == "status")
        is_stopped = next((it.word != RUNNING for it in statuses), row.suspended)
        status = CloudStatus.STOPPED if is_stopped else CloudStatus.RUNNING
    if not differences:
        return _plain(row, status, now)
    secrets = quotable(graph, row)

    def safe(text: str) -> str:
        return printable(brief(scrub(text, secrets)))

    return Observed(
        status,
        since=row.drift.since if row.drift else now,
        differences=tuple(
            Mismatch(it.what, safe(it.expected), safe(it.actual)) for it in differences
        ),
        summary=" and ".join(dict.fromkeys(it.word for it in differences)).capitalize(),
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
