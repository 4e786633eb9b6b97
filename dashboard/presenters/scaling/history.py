"""Reads a group's samples, and tells a pause in them from the spacing that retention leaves."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from orchestrator.autoscaling.samples import RETENTION, SHORTEST_RETENTION
from orchestrator.models import Resource, Sample

MISSED_FOR_A_GAP = 2
"""A gap is a pause in which more samples than this are missing."""
_LATENESS = 5


class Point(NamedTuple):
    time: float
    loads: dict[str, float]
    size: int
    ready: int


def latest_sample(group: Resource) -> Sample | None:
    return Sample.objects.filter(group_id=group.physical_id).order_by("-time").first()


def runs_since(
    group: Resource, since: datetime, now: datetime, interval: timedelta
) -> list[list[Point]]:
    """The samples, oldest first, split at each gap. Retention bounds how many there are."""
    rows = Sample.objects.filter(group_id=group.physical_id, time__gte=since).order_by("time")
    points = [
        Point(time.timestamp(), loads, size, ready)
        for time, loads, size, ready in rows.values_list("time", "loads", "size", "ready")
    ]
    return list(_split(points, now.timestamp(), interval.total_seconds()))


def _split(points: Sequence[Point], now: float, interval: float) -> Iterator[list[Point]]:
    run: list[Point] = []
    for point in points:
        if run:
            spacing = max(interval, _spacing_kept(now - run[-1].time))
            if point.time - run[-1].time > (MISSED_FOR_A_GAP + 1) * spacing + _LATENESS:
                yield run
                run = []
        run.append(point)
    if run:
        yield run


def _spacing_kept(age: float) -> float:
    """The seconds between the samples of this age that retention keeps."""
    tiers = sorted([(0, SHORTEST_RETENTION), *RETENTION])
    return next((period for period, span in tiers if age <= span.total_seconds()), tiers[-1][0])
