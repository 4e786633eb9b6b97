"""Prometheus metrics, read from the database so that every process reports the same values.

Label values come from fixed sets, never from user input.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate, product

from django.db.models import Count, Min
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from orchestrator.datatypes.status import Action, Progress, State, condition
from orchestrator.engine.state.store import without_a_worker
from orchestrator.models import Command, CommandCount, Stack, UnconfirmedCreate
from orchestrator.models.counters import BOUNDS
from orchestrator.runtime.heartbeat import living_workers

_ROOT_ACTIONS = [it for it in Action if it not in (Action.INIT, Action.SIGNAL)]
_CONDITIONS = sorted({condition(*status) for status in product(Action, State, (False, True))})


class Metrics(Collector):
    def __init__(self, now: datetime) -> None:
        self._now = now

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "hearth_workers", "Workers that are alive.", living_workers().count()
        )
        yield from _stacks()
        yield from _backlog(self._now)
        yield from _ended_commands()
        yield GaugeMetricFamily(
            "hearth_doubts",
            "Resources whose unanswered create request may yet make a second object.",
            UnconfirmedCreate.objects.count(),
        )


def _stacks() -> Iterator[Metric]:
    statuses, health = Counter[tuple[str, str]](), Counter[str]()
    roots = Stack.objects.filter(parent=None, deleted_at=None)
    for action, state, counts in roots.values_list("action", "state", "health"):
        statuses[action, state] += 1
        health.update(counts)
    stacks = GaugeMetricFamily("hearth_stacks", "Root stacks.", labels=["action", "state"])
    for status in product(_ROOT_ACTIONS, State):
        stacks.add_metric(status, statuses[status])
    resources = GaugeMetricFamily(
        "hearth_resources", "Resources, at any depth of nesting.", labels=["condition"]
    )
    for heading in _CONDITIONS:
        resources.add_metric([heading], health[heading])
    yield from (stacks, resources)


def _backlog(now: datetime) -> Iterator[Metric]:
    unfinished = Command.objects.exclude(progress=Progress.DONE)
    counts = dict(unfinished.values_list("progress").annotate(Count("id")))
    commands = GaugeMetricFamily(
        "hearth_commands_open", "Commands that have not ended.", labels=["progress"]
    )
    for progress in (Progress.WAITING, Progress.RUNNING):
        commands.add_metric([progress], counts.get(progress, 0))
    yield commands
    due = without_a_worker(now).aggregate(count=Count("pk"), since=Min("due_at"))
    yield GaugeMetricFamily(
        "hearth_stacks_unattended", "Root stacks with work to do and no worker on it.", due["count"]
    )
    yield GaugeMetricFamily(
        "hearth_unattended_seconds",
        "How long the first of the unattended stacks has been due.",
        (now - (due["since"] or now)).total_seconds(),
    )


def _ended_commands() -> Iterator[Metric]:
    outcomes, seconds = Counter[tuple[str, str]](), defaultdict[str, float](float)
    buckets = defaultdict[str, list[int]](lambda: [0] * len(BOUNDS))
    for row in CommandCount.objects.order_by("kind", "result"):
        outcomes[row.kind, row.result] += row.count
        buckets[row.kind][row.bucket] += row.count
        seconds[row.kind] += row.seconds
    ended = CounterMetricFamily(
        "hearth_commands_ended", "Commands that have ended.", labels=["kind", "outcome"]
    )
    for labels, count in outcomes.items():
        ended.add_metric(labels, count)
    durations = HistogramMetricFamily(
        "hearth_command_duration_seconds", "From acceptance to the end.", labels=["kind"]
    )
    for kind, counts in buckets.items():
        within = zip(map(floatToGoString, BOUNDS), accumulate(counts), strict=True)
        durations.add_metric([kind], list(within), seconds[kind])
    yield from (ended, durations)
