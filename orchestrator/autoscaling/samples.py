"""Stores what each evaluation saw. The older a sample is, the fewer of its neighbours are kept."""

from datetime import datetime, timedelta

from orchestrator.models import Sample
from orchestrator.models.statements import write_rows

from .readings import Readings

RETENTION = ((300, timedelta(days=8)), (60, timedelta(days=1)))
"""Pairs of (seconds, how long the first sample in each such period is kept)."""
SHORTEST_RETENTION = timedelta(hours=1)
_COLUMNS = ("group_id", "time", "loads", "size", "ready", "keep_until")


def record_sample(group_id: str, size: int, readings: Readings, now: datetime, last: float) -> None:
    """`last` is the Unix time of the group's previous sample."""
    spans = [span for period, span in RETENTION if now.timestamp() // period != last // period]
    keep_until = now + max(spans, default=SHORTEST_RETENTION)
    sample = Sample(None, group_id, now, readings.loads, size, readings.ready, keep_until)
    write_rows(Sample, [sample], _COLUMNS)
    if len(spans) == len(RETENTION):
        Sample.objects.filter(group_id=group_id, keep_until__lt=now).delete()
