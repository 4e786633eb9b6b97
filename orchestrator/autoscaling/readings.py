"""Reads what one evaluation needs from the cloud and the metric sources."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial

from orchestrator.cloud.client import Cloud
from orchestrator.language.values import scrub
from orchestrator.resources.hearth.target import TargetRule

from .health import check_members
from .octavia import active_connections
from .sizing import ABSURD_SIZE, is_absurd
from .snapshot import GroupSnapshot
from .sources import NoData, open_source, single_value


@dataclass
class Readings:
    loads: dict[str, float] = field(default_factory=dict)
    """Each target's total, by the target's name."""
    bases: dict[str, str] = field(default_factory=dict)
    """For each mean, how its total came about."""
    health: dict[str, bool] = field(default_factory=dict)
    """Whether a member passes every health rule, for those that the rules cover."""
    ready: int = 0
    problems: list[str] = field(default_factory=list)


def read(group: GroupSnapshot, project_id: str, cloud: Cloud, now: datetime) -> Readings:
    readings, source = Readings(), cache(partial(open_source, project_id))
    names = {it.name: it.known_as for it in group.members if it.running_since or not it.is_busy}
    is_checked = False
    for rule in (it for it in group.health_rules if names and (it.pool or it.query)):
        try:
            asked = source(rule.query.source) if rule.query else None
            results = check_members(rule, names, cloud, asked, now)
        except NoData as problem:
            readings.problems.append(f"{rule.name} has no data, so it replaces nothing. {problem}")
        else:
            is_checked = True
            readings.health |= {k: it and readings.health.get(k, True) for k, it in results.items()}
    running = [it for it in group.members if it.running_since]
    readings.ready = sum(readings.health.get(it.name, not is_checked) for it in running)
    carrying = sum(readings.health.get(it.name, True) for it in running)
    for target in group.sizing.targets:
        try:
            if query := target.query:
                value = single_value(source(query.source).query(cloud, query.promql, now))
            else:
                value = active_connections(cloud, target.listener)
            readings.loads[target.name] = _total(target, value, carrying, group.sizing.size)
            if target.is_average:
                is_held = readings.loads[target.name] > value * carrying
                held = f"{target.per_member:g} or more on average × {group.sizing.size:,}"
                plain = f"{value:.4g} on average × {carrying:,}"
                readings.bases[target.name] = held if is_held else plain
        except NoData as problem:
            readings.problems.append(f"{target.name} has no data, so the size is held. {problem}")
    readings.problems = [scrub(it, group.rule_properties) for it in readings.problems]
    return readings


def _total(target: TargetRule, value: float, carrying: int, size: int) -> float:
    """A mean is over the members that carry load, which those that boot or are down do not."""
    if target.is_average and not carrying:
        raise NoData("No member is ready, so a mean over them says nothing.")
    total = value * carrying if target.is_average else value
    if target.is_average and value >= target.per_member:  # that is never a reason to shrink
        total = max(total, target.per_member * size)
    if is_absurd(total, target):
        raise NoData(f"Its value is absurd: it would not fit 0 to {ABSURD_SIZE:,} members.")
    return total
