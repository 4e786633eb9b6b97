"""Chooses a group's size from its targets and schedules.

These are pure functions, so a replay runs exactly what the autoscaler does.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from orchestrator.datatypes.autoscaler import Recommendation, SizingMemory, TargetMemory
from orchestrator.datatypes.groups import Window
from orchestrator.resources.hearth.schedule import ScheduleRule
from orchestrator.resources.hearth.target import TargetRule
from orchestrator.resources.scaling import clamp

from . import forecast

GAP_SECONDS = (5, 120)
"""The bounds on how late an evaluation may be, before the load in between counts as unknown."""
AT_MAXIMUM_SECONDS = 300
"""How long a group counts as at its maximum after a target last needed more."""
ABSURD_SIZE = 1_000_000
"""A reading that would need more members than this is taken for a fault of the metric."""
_ROUNDING_ERROR = 1e-9


@dataclass(frozen=True)
class Group:
    min: int
    max: int
    size: int
    """The size that it has or is growing to, so members that are still booting count."""
    boot_seconds: float
    targets: Sequence[TargetRule] = ()
    schedules: Sequence[ScheduleRule] = ()
    unscheduled: int | None = None
    """While a schedule holds it at another size, the size to return to."""
    protected: int = 0
    interval: float = 15
    """The seconds between evaluations."""


@dataclass(frozen=True)
class Choice:
    size: int
    because: str
    memory: SizingMemory
    window: Window | None = None
    is_at_maximum: bool = False
    unscheduled: int | None = None


def choose_size(
    group: Group,
    memory: SizingMemory,
    loads: Mapping[str, float],
    now: datetime,
    bases: Mapping[str, str] | None = None,
) -> Choice:
    """Choose the size. `loads` has each target's total by its name, unless the data is missing.

    `bases` says, for a mean, how its total came about.
    """
    time = now.timestamp()
    was_resized = group.size not in (memory.size, memory.asked)  # by someone else
    lateness, targets = time - memory.time - group.interval, {}
    for it in group.targets:
        holds = was_resized or lateness > max(
            GAP_SECONDS[0], min(it.scale_in_after / 2, GAP_SECONDS[1])
        )
        last, basis = memory.targets.get(it.name), bases.get(it.name, "") if bases else ""
        targets[it.name] = _follow(
            group, it, last, loads.get(it.name), time, holds=holds, basis=basis
        )
    size = group.size if group.unscheduled is None else group.unscheduled
    size, because = clamp(size, group.min, max(group.max, group.size)), "no schedule is in force"
    if group.targets:  # the largest wins, and a reading explains more than a held size
        largest = [(targets[it.name].recent[0], it) for it in group.targets]
        wanted, rule = max(largest, key=lambda it: (it[0].size, it[0].load is not None))
        size, because = wanted.size, _explain(rule, wanted, loads, time, len(largest) > 1)
    schedules = [it for it in group.schedules if it.is_in_force(now)]
    bounded, window, limit = _within_bounds(group, schedules, size)
    if limit:
        because = f"{because}, but {limit}" if group.targets else limit
    needs = [loads[it.name] / it.per_member for it in group.targets if it.name in loads]
    needs += [it.min_size or 0 for it in schedules]
    capped_at = time if max(needs, default=0) > group.max + _ROUNDING_ERROR else memory.capped_at
    if capped_at is not None and (time - capped_at > AT_MAXIMUM_SECONDS or bounded < group.max):
        capped_at = None
    capped_at = capped_at if group.targets or schedules else None
    memory = SizingMemory(time, group.size, bounded, capped_at, targets)
    unscheduled = size if window and bounded != size and not group.targets else None
    return Choice(bounded, because, memory, window, capped_at is not None, unscheduled)


def is_absurd(load: float, rule: TargetRule) -> bool:
    return not 0 <= load / rule.per_member <= ABSURD_SIZE


def _follow(
    group: Group,
    rule: TargetRule,
    memory: TargetMemory | None,
    load: float | None,
    time: float,
    *,
    holds: bool,
    basis: str,
) -> TargetMemory:
    """Add a target's recommendation. With `holds`, or no data, the present size is one too."""
    history, recent = (memory.history, memory.recent) if memory else (None, ())
    recent = tuple(it for it in recent if time - it.time < rule.scale_in_after)
    if load is None:
        return TargetMemory(history, (Recommendation(time, group.size),))
    if (holds or memory is None) and rule.scale_in_after:
        recent = (Recommendation(time, group.size),)
    # A load far past the maximum says nothing more about the future than one just past it.
    ordinary = min(load, 2 * group.max * rule.per_member)
    history = forecast.learn(history, time, ordinary, group.boot_seconds)
    headroom = forecast.headroom(history, ordinary, group.boot_seconds)
    size = members_for(load + headroom, rule)
    if size == members_for(load, rule):
        headroom = 0
    if rule.is_average and group.size:  # an empty group has no mean, and would stay empty
        size = max(size, 1)
    larger = (it for it in recent if it.size > size)
    return TargetMemory(history, (*larger, Recommendation(time, size, load, headroom, basis)))


def members_for(load: float, rule: TargetRule) -> int:
    return math.ceil(load / rule.per_member - _ROUNDING_ERROR)


def _within_bounds(
    group: Group, schedules: Sequence[ScheduleRule], size: int
) -> tuple[int, Window | None, str]:
    """Return the size within all bounds, the schedules' bounds, and which bound changed it."""
    floors = [(group.min, f"the minimum is {group.min:,}")]
    ceilings = [(group.max, f"the maximum is {group.max:,}")]
    for it in schedules:
        if it.min_size is not None and (low := min(it.min_size, group.max)) > group.min:
            floors.append((low, f"the schedule {it.name} raises the minimum to {low:,}"))
        if it.max_size is not None and (high := max(it.max_size, group.min)) < group.max:
            ceilings.append((high, f"the schedule {it.name} lowers the maximum to {it.max_size:,}"))
    (low, floor), (high, ceiling) = max(floors), min(ceilings)
    high = max(low, high)  # where schedules disagree, the minimum wins
    window = None if (low, high) == (group.min, group.max) else Window(low, high)
    if (bounded := clamp(size, low, high)) < group.protected:
        return group.protected, window, f"{group.protected:,} of the members are protected"
    return bounded, window, "" if bounded == size else floor if bounded == low > size else ceiling


def _explain(
    rule: TargetRule, wanted: Recommendation, loads: Mapping[str, float], time: float, named: bool
) -> str:
    if rule.name not in loads:
        return f"{rule.name} has no data, so the size is held"
    if wanted.load is None:
        return f"the size is held for {rule.scale_in_after:g} s before it may shrink"
    if rule.is_average and wanted.size == 1 and not wanted.load:
        return f"{rule.name} keeps one member, since a mean needs one"
    load = wanted.basis or _number(wanted.load) + (" connections" if rule.listener else " in total")
    if wanted.headroom:
        load = f"({load} + {_number(wanted.headroom)} of headroom)"
    sum_ = f"{load} ÷ {_number(rule.per_member)} = {wanted.size:,}"
    if wanted.time < time:
        sum_ += f" at the peak of the last {rule.scale_in_after:g} s"
    return f"{rule.name}: {sum_}" if named or not rule.listener else sum_


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
