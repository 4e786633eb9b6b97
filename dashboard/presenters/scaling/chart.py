"""The data of a group's chart. Times are Unix seconds, and None is a gap in a line."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Any

from django.db.models import Q

from orchestrator.commands.admission import path_of
from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.commands import Outcome
from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.datatypes.status import Kind
from orchestrator.models import Resource
from orchestrator.resources.hearth.target import TargetRule

from .history import Point, runs_since
from .rules import Rule, rules_of

RANGES = {
    "15 min": timedelta(minutes=15),
    "Hour": timedelta(hours=1),
    "Day": timedelta(days=1),
    "Week": timedelta(weeks=1),
    "All": None,
}
POINTS_SHOWN = 600
EVENTS_READ = 2000
ROLLOUTS_MARKED, REPLACEMENTS_MARKED = 30, 300

Row = dict[str, float | None]


def start_of(range_name: str, now: datetime) -> datetime:
    return now - span if (span := RANGES[range_name]) else datetime.fromtimestamp(0, UTC)


def chart(
    group: Resource, range_name: str, target_name: str, now: datetime, interval: timedelta
) -> dict[str, Any]:
    """Either name may be empty, for the default. A group with no rule is charted from events."""
    rules = rules_of(group)
    range_name = range_name or ("Hour" if rules else "All")
    since = start_of(range_name, now)
    targets = [it for it in rules if isinstance(it.settings, TargetRule)]
    target = next((it for it in targets if it.path == target_name), next(iter(targets), None))
    if rules:
        rows = list(_from_samples(runs_since(group, since, now, interval), target))
    else:
        rows = list(_from_events(group, since, now))
    names = dict.fromkeys(name for row in rows for name in row)
    return {
        "range": range_name,
        "target": target.path if target else "",
        "targets": [it.path for it in targets],
        "until": now.timestamp(),
        "series": {name: [row.get(name) for row in rows] for name in names},
        "rollouts": list(_rollouts(group, since, now)),
        "replacements": _replacements(group, since),
    }


def _from_samples(runs: Sequence[Sequence[Point]], target: Rule | None) -> Iterator[Row]:
    if not runs:
        return
    width = (runs[-1][-1].time - runs[0][0].time) / POINTS_SHOWN or 1
    for number, run in enumerate(runs):
        if number:
            yield {"time": (runs[number - 1][-1].time + run[0].time) / 2}
        for point in _thinned(run, width, target.path if target else ""):
            row: Row = {"time": point.time, "members": point.size, "ready": point.ready}
            if target:
                row["load"] = point.loads.get(target.path)
                if not target.hides(target.goal):
                    row["target"] = point.ready * target.properties[target.goal]
            yield row


def _thinned(run: Sequence[Point], width: float, name: str) -> list[Point]:
    """Keep the ends, and of each `width` seconds the sample with the highest load.

    Samples that lack the load are thinned apart from the others, so that the gap stays.
    """
    buckets = groupby(run, lambda it: (it.time // width, name in it.loads))
    peaks = (
        max(points, key=lambda it: (it.loads.get(name, 0), it.size - it.ready))
        for _, points in buckets
    )
    return list({it.time: it for it in (run[0], *peaks, run[-1])}.values())


def _from_events(group: Resource, since: datetime, now: datetime) -> Iterator[Row]:
    """Each change of its size or its bounds, after the values with which the range begins."""
    events = group.root.events.filter(resource_id=group.id).order_by("-number")
    newest = events.values_list("time", "sizing")[:EVENTS_READ]
    stamps = [(max(time, since), sizing) for time, sizing in newest if sizing][::-1]
    runs = groupby(stamps, lambda it: {"min": it[1].min, "members": it[1].size, "max": it[1].max})
    changes = {next(run)[0]: sizing for sizing, run in runs}
    if changes:
        changes[max(now, *changes)] = changes[max(changes)]
    return ({"time": time.timestamp(), **sizing} for time, sizing in changes.items())


def _rollouts(group: Resource, since: datetime, now: datetime) -> Iterator[dict[str, Any]]:
    """The updates whose plans changed or replaced something in its members."""
    inside = path_of(group.id) + PATH_SEPARATOR
    updates = group.root.commands.filter(
        Q(ended_at=None) | Q(ended_at__gte=since), change_set__isnull=False
    ).exclude(outcome=Outcome.DECLINED)
    columns = ("accepted_at", "ended_at", "outcome", "change_set__plan")
    for began, ended, outcome, plan in updates.order_by("-id").values_list(*columns)[
        :ROLLOUTS_MARKED
    ]:
        changed = (it for it in plan.steps if it.verb in (Verb.CHANGE, Verb.REPLACE))
        if any(it.path.startswith(inside) for it in changed):
            yield {"from": began.timestamp(), "to": (ended or now).timestamp(), "outcome": outcome}


def _replacements(group: Resource, since: datetime) -> list[float]:
    started = group.root.commands.filter(
        Q(kind=Kind.HEAL) | Q(kind=Kind.RESIZE, arguments__has_key="replaces"),
        resource_id=group.id,
        accepted_at__gte=since,
        scaling__isnull=False,
    ).exclude(arguments__has_key="keeps")
    times = started.order_by("-id").values_list("accepted_at", flat=True)
    return [it.timestamp() for it in times[:REPLACEMENTS_MARKED]]
