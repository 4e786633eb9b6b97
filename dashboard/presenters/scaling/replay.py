"""Replays a group's samples under other settings, and compares that with what happened."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import groupby, pairwise

from orchestrator.autoscaling.replay import replay
from orchestrator.autoscaling.sizing import Group

from .history import Point

MOST_RULES = 20
WORK_ALLOWED = 15_000
"""The most evaluations of one target. A longer history is evaluated less often."""
_WORK_OF_A_SCHEDULE = 3


@dataclass
class Score:
    member_hours: float = 0
    resizes: int = 0
    _offered: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    _lost: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def add_load(self, group: Group, loads: dict[str, float], ready: int) -> None:
        for target in group.targets:
            load = loads.get(target.name, 0)
            self._offered[target.name] += load
            self._lost[target.name] += max(0, load - ready * target.per_member)

    @property
    def percent_lost(self) -> float:
        """With several targets, that of the one that lost most."""
        shares = (self._lost[name] / total for name, total in self._offered.items() if total)
        return 100 * max(shares, default=0)


@dataclass
class Comparison:
    seconds: float
    interval: float
    real: Score = field(default_factory=Score)
    replayed: Score = field(default_factory=Score)
    sizes: list[tuple[float, int | None]] = field(default_factory=list)
    """The replay's size from each Unix time on. None begins a gap."""


def compare(actual: Group, tried: Group, runs: Sequence[Sequence[Point]]) -> Comparison | None:
    """Return None if there is too little history.

    Both sides lose the load that is above their ready members' share under the `actual` targets,
    taken once a minute. Otherwise a higher target would seem to cost nothing.
    """
    stretches = list(_with_data(runs, {it.name for it in actual.targets}))
    if not (seconds := sum(it[-1].time - it[0].time for it in stretches)):
        return None
    work = len(tried.targets) + _WORK_OF_A_SCHEDULE * len(tried.schedules)
    result = Comparison(seconds, max(tried.interval, seconds * work / WORK_ALLOWED))
    for points in stretches:
        _add(result, actual, replace(tried, size=points[0].size, interval=result.interval), points)
    return result


def _with_data(runs: Sequence[Sequence[Point]], names: set[str]) -> Iterator[list[Point]]:
    """Split the runs wherever a target gains or loses its data, so that no load is made up."""
    for run in runs:
        for known, points in groupby(run, lambda it: it.loads.keys() & names):
            if known and len(stretch := list(points)) > 1:
                yield stretch


def _add(result: Comparison, actual: Group, tried: Group, points: Sequence[Point]) -> None:
    start = points[0].time
    times = [it.time - start for it in points]
    loads = {name: [(it.time - start, it.loads[name]) for it in points] for name in points[0].loads}
    replayed = replay(tried, loads, datetime.fromtimestamp(start, UTC))
    result.replayed.member_hours += replayed.member_hours
    result.replayed.resizes += replayed.resizes
    for before, after in pairwise(points):
        # A sample has the size from before its own decision, so the next one has what was paid for.
        result.real.member_hours += after.size * (after.time - before.time) / 3600
        result.real.resizes += after.size != before.size
    for minute in replayed.minutes:
        point = points[bisect_right(times, minute.seconds) - 1]
        result.real.add_load(actual, point.loads, point.ready)
        result.replayed.add_load(actual, point.loads, minute.ready)
    steps = groupby(replayed.minutes, lambda it: it.members)
    result.sizes += [(start + next(minutes).seconds, size) for size, minutes in steps]
    result.sizes.append((points[-1].time, None))
