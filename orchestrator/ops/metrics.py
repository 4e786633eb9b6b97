"""Prometheus metrics, read from the database so that every process reports the same values.

Users choose the names of projects, stacks and groups, so those label only gauges, whose series end
with the thing that they name.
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

from orchestrator.datatypes.conditions import in_force
from orchestrator.datatypes.notices import Delivery
from orchestrator.datatypes.status import Action, Progress, State, condition
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.due_times import without_a_worker
from orchestrator.models import Command, CommandCount, Notice, Stack, UnconfirmedCreate
from orchestrator.models.condition_queries import has_a_condition
from orchestrator.models.counters import BOUNDS
from orchestrator.models.monitors import scans_behind
from orchestrator.runtime.heartbeat import living_workers

from .group_sizes import group_sizes

_ROOT_ACTIONS = [it for it in Action if it not in (Action.INIT, Action.SIGNAL)]
_CONDITIONS = sorted({condition(*status) for status in product(Action, State, (False, True))})


class Metrics(Collector):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._now = runtime, runtime.now()

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "hearth_workers", "Workers that are alive.", living_workers().count()
        )
        yield from _stacks()
        yield _conditions(self._now)
        yield from _groups(self._runtime)
        yield _retrying_notices()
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
    alike = roots.values_list("action", "state", "health").annotate(number=Count("*"))
    for action, state, counts, number in alike:
        statuses[action, state] += number
        health.update({heading: number * it for heading, it in counts.items()})
    stacks = GaugeMetricFamily("hearth_stacks", "Root stacks.", labels=["action", "state"])
    for status in product(_ROOT_ACTIONS, State):
        stacks.add_metric(status, statuses[status])
    resources = GaugeMetricFamily(
        "hearth_resources", "Resources, at any depth of nesting.", labels=["condition"]
    )
    for heading in _CONDITIONS:
        resources.add_metric([heading], health[heading])
    yield from (stacks, resources)


def _conditions(now: datetime) -> Metric:
    gauge = GaugeMetricFamily(
        "hearth_stack_condition",
        "1 for each condition that a root stack has now.",
        labels=["project", "stack", "condition"],
    )
    roots = Stack.objects.filter(has_a_condition(now), parent=None, deleted_at=None)
    for project, name, conditions in roots.values_list("project__name", "name", "conditions"):
        for it in in_force(conditions, now):
            gauge.add_metric([project, name, it.code], 1)
    return gauge


def _groups(runtime: Runtime) -> Iterator[Metric]:
    def gauge(kind: str, meaning: str) -> GaugeMetricFamily:
        labels = ["project", "stack", "group"]
        return GaugeMetricFamily(f"hearth_group_{kind}_members", meaning, labels=labels)

    desired = gauge("desired", "The size that a group should have.")
    working = gauge("working", "A group's members that are built and work.")
    least = gauge("min", "A scaling group's minimum size.")
    most = gauge("max", "A scaling group's maximum size.")
    for group in group_sizes(runtime):
        labels = [group.project, group.stack, group.path]
        desired.add_metric(labels, group.desired)
        working.add_metric(labels, group.working)
        if group.sizing:
            least.add_metric(labels, group.sizing.min)
            most.add_metric(labels, group.sizing.max)
    yield from (desired, working, least, most)


def _retrying_notices() -> Metric:
    gauge = GaugeMetricFamily(
        "hearth_notices_retrying",
        "Notices that a target has failed to take so far.",
        labels=["project", "target"],
    )
    failing = Notice.objects.filter(state=Delivery.PENDING, attempts__gt=0)
    by_target = failing.values_list("target__project__name", "target__name").annotate(Count("id"))
    for project, target, count in by_target:
        gauge.add_metric([project, target], count)
    return gauge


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
        "hearth_scans_behind", "Idle root stacks whose drift scan is overdue.", scans_behind(now)
    )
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
