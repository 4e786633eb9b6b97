"""A group's targets, schedules and health rules, in words. Hidden values stay masked."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from cron_descriptor import FormatError, Options, get_description

from orchestrator.commands.admission import path_of
from orchestrator.datatypes.status import Role
from orchestrator.language.values import MASK, is_secret, masked, reveal
from orchestrator.models import Resource, Sample
from orchestrator.resources.base import Properties
from orchestrator.resources.hearth.base import ScalingRule
from orchestrator.resources.hearth.schedule import ScheduleRule
from orchestrator.resources.hearth.target import TargetRule
from orchestrator.resources.queries import CLOUD_SOURCE
from orchestrator.resources.registry import implementation, names_of


@dataclass(frozen=True)
class Rule:
    id: str
    path: str
    properties: Properties
    settings: object
    """As the autoscaler reads them, with hidden values revealed."""

    def hides(self, *names: str) -> bool:
        return is_secret([self.properties.get(it) for it in names])

    def shown(self, name: str) -> str:
        value = masked(self.properties[name])
        return value if isinstance(value, str) else f"{value:,.10g}"

    @property
    def goal(self) -> str:
        """For a target, the name of the property that says what one member should carry."""
        return "average" if "average" in self.properties else "per_member"


def rules_of(group: Resource) -> list[Rule]:
    rows = Resource.objects.filter(
        root=group.root_id,
        implementation__in=names_of(ScalingRule),
        role=Role.CURRENT,
        deleted_at=None,
    ).exclude(physical_id="")
    found = []
    for row in rows.only("implementation", "properties").order_by("position"):
        kind, given = implementation(row.implementation), reveal(row.properties)
        if isinstance(kind, ScalingRule) and given.get("group") == group.physical_id:
            path = path_of(row.id)
            found.append(Rule(row.id, path, row.properties, kind.rule(path, given)))
    return found


def describe(rule: Rule, sample: Sample | None, now: datetime, *, quoting: bool) -> dict[str, Any]:
    """`sample` is the group's latest. Without `quoting`, as for a reader, a query is left out."""
    if isinstance(rule.settings, TargetRule):
        details = _target(rule, rule.settings, sample)
    elif isinstance(rule.settings, ScheduleRule):
        details = _schedule(rule, rule.settings, now)
    else:
        details = _health(rule)
    query = rule.shown("query") if quoting and "query" in rule.properties else ""
    return {"id": rule.id, "name": rule.path, "query": query, **details}


def _target(rule: Rule, target: TargetRule, sample: Sample | None) -> dict[str, Any]:
    goal = rule.shown(rule.goal)
    if target.listener:
        aim = f"{goal} connections for each member"
    else:
        share = f"An average of {goal}" if target.is_average else f"{goal} for each member"
        aim = f"{share}, from {_source(rule)}"
    if sample is None or (load := sample.loads.get(rule.path)) is None:
        status = "No data" if sample else "Not read yet"
    elif target.is_average and sample.ready:
        status = f"{_number(load / sample.ready)} on average"
    else:
        status = f"{_number(load)} {'connections' if target.listener else 'in total'}"
    return {
        "kind": "Target",
        "effect": f"{aim}. Shrinks after {_duration(rule, 'scale_in_after')}.",
        "status": status,
        "reads_the_cloud": target.query is None or target.query.source == CLOUD_SOURCE,
        "moment": sample and {"label": "read at", "time": sample.time},
    }


def _schedule(rule: Rule, schedule: ScheduleRule, now: datetime) -> dict[str, Any]:
    limits = {"min_size": "at least", "max_size": "at most"}
    bounds = [f"{words} {rule.shown(it)}" for it, words in limits.items() if it in rule.properties]
    starts = MASK if rule.hides("cron") else cron_in_words(schedule.cron)
    next_run = {"label": "next run", "time": schedule.next_start(now)}
    return {
        "kind": "Schedule",
        "effect": f"Keeps {' and '.join(bounds)} for {_duration(rule, 'duration')}. "
        f"Starts {starts} ({rule.shown('timezone')}).",
        "status": "In force" if schedule.is_in_force(now) else "Not in force",
        "moment": None if rule.hides("cron", "timezone") else next_run,
    }


def cron_in_words(cron: str) -> str:
    """Such as "at 07:30, Monday through Friday"."""
    try:
        words: str = get_description(
            cron, Options(use_24hour_time_format=True, locale_code="en_US")
        )
    except FormatError:  # croniter knows a few forms more
        return f"at {cron}"
    return words[0].lower() + words[1:]


def _health(rule: Rule) -> dict[str, Any]:
    effect = "Replaces a member that is lost or marked unhealthy."
    if rule.properties.keys() & {"pool", "query"}:
        judge = "the pool's monitor" if "pool" in rule.properties else _source(rule)
        effect = f"Replaces a member that {judge} finds down for {_duration(rule, 'grace')}."
    return {"kind": "Health", "effect": effect, "status": "", "moment": None}


def _source(rule: Rule) -> str:
    return rule.shown("source") if rule.properties.get("source") else CLOUD_SOURCE


def _duration(rule: Rule, name: str) -> str:
    return MASK if rule.hides(name) else in_words(rule.properties[name])


def in_words(span: float) -> str:
    """Seconds, as in "2 h 5 min". A third unit is left out."""
    left, parts = round(span), []
    for unit, seconds in (("d", 86400), ("h", 3600), ("min", 60), ("s", 1)):
        count, left = divmod(left, seconds)
        parts += [f"{count:,} {unit}"] if count else []
    return " ".join(parts[:2]) or "0 s"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
