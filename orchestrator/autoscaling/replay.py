"""Runs the autoscaler's sizing on recorded load, with a simulated clock and no database.

Every member boots in the same time and none fails. As in the engine, a group grows while members
boot, but does not shrink until they are ready, so a scale-in only ever removes ready members.
"""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from orchestrator.datatypes.autoscaler import SizingMemory
from orchestrator.resources.hearth.target import TargetRule

from .sizing import Group, choose_size, is_absurd

Series = Sequence[tuple[float, float]]
"""Rows of (seconds, total load), oldest first, joined by straight lines."""


@dataclass(frozen=True, slots=True)
class Minute:
    seconds: float
    load: float
    """That of the group's first target that has rows, or 0 where it has no data."""
    members: int
    """Those that boot count too."""
    ready: int


@dataclass(frozen=True)
class Replay:
    minutes: Sequence[Minute]
    member_hours: float
    """A member is paid for from its order to its removal."""
    load_lost: float
    """The share of all load that was above ready members times `per_member`, from 0 to 1.

    A member that is given more than its target may still cope, so this is the most that was lost.
    With several targets it is the largest of their shares.
    """
    seconds_short: float
    """For how long some load was above that."""
    resizes: int


def replay(
    group: Group,
    loads: Mapping[str, Series],
    start: datetime,
    progress: Callable[[float], None] | None = None,
) -> Replay:
    """Replay each target's load, given by the target's name. Outside its rows it has no data.

    `start` is the time at 0 seconds. The group begins at `group.size`, all ready. `progress` is
    called now and then with the share that is done.
    """
    meters = [_Meter(it, loads[it.name]) for it in group.targets if loads.get(it.name)]
    if not meters:
        return Replay([], 0, 0, 0, 0)
    first, last = min(it.times[0] for it in meters), max(it.times[-1] for it in meters)
    members, memory, minutes = _Members(group.size), SizingMemory(), list[Minute]()
    time, evaluations, member_seconds, seconds_short = first, 0, 0.0, 0.0
    while True:
        members.finish_booting(time)
        if time >= first + evaluations * group.interval:
            evaluations += 1
            readings = {it.rule.name: it.load for it in meters if it.is_readable(time, members)}
            choice = choose_size(group, memory, readings, start + timedelta(seconds=time))
            memory = choice.memory
            if members.resize(choice.size, time, group.boot_seconds):
                group = replace(group, size=members.size)
        if time >= first + len(minutes) * 60:
            load = meters[0].load if meters[0].has_data(time) else 0
            minutes.append(Minute(time, load, members.size, members.ready))
            if progress and len(minutes) % 60 == 0:
                progress((time - first) / (last - first))
        if time >= last:
            break
        until = min(
            first + evaluations * group.interval,
            first + len(minutes) * 60,
            members.next_ready_at,
            *(it.next_row_after(time) for it in meters),
        )
        member_seconds += members.size * (until - time)
        seconds_short += max([it.advance(time, until, members.ready) for it in meters])
        time = until
    if progress:
        progress(1)
    lost = max(it.lost / it.total if it.total else 0 for it in meters)
    return Replay(minutes, member_seconds / 3600, lost, seconds_short, members.resizes)


class _Members:
    def __init__(self, size: int) -> None:
        self.size = self.ready = size
        self.resizes = 0
        self._booting: deque[tuple[float, int]] = deque()

    @property
    def next_ready_at(self) -> float:
        return self._booting[0][0] if self._booting else math.inf

    def finish_booting(self, time: float) -> None:
        while self.next_ready_at <= time:
            self.ready += self._booting.popleft()[1]

    def resize(self, size: int, time: float, boot_seconds: float) -> bool:
        """Return whether the size changed."""
        if size > self.size:
            self._booting.append((time + boot_seconds, size - self.size))
            self.finish_booting(time)
        elif size < self.size and not self._booting:
            self.ready = size
        else:
            return False
        self.size, self.resizes = size, self.resizes + 1
        return True


class _Meter:
    """Follows one target's load through time, and adds up how much of it found no member."""

    def __init__(self, rule: TargetRule, rows: Series) -> None:
        self.rule, self._rows, self.times = rule, rows, [time for time, _ in rows]
        self.load, self.total, self.lost = rows[0][1], 0.0, 0.0

    def has_data(self, time: float) -> bool:
        return self.times[0] <= time <= self.times[-1]

    def is_readable(self, time: float, members: _Members) -> bool:
        has_no_mean = self.rule.is_average and not members.ready
        return self.has_data(time) and not (has_no_mean or is_absurd(self.load, self.rule))

    def next_row_after(self, time: float) -> float:
        return self.times[bisect_right(self.times, time)] if time < self.times[-1] else math.inf

    def advance(self, time: float, until: float, ready: int) -> float:
        """Move to `until`, with no row in between. Return for how long the members were too few."""
        if not self.times[0] <= time < self.times[-1]:
            return 0
        row = bisect_right(self.times, time)
        (since, before), (next_at, after) = self._rows[row - 1], self._rows[row]
        begins = before + (after - before) * (time - since) / (next_at - since)
        self.load = before + (after - before) * (until - since) / (next_at - since)
        self.total += (begins + self.load) / 2 * (until - time)
        capacity = ready * self.rule.per_member
        low, high = min(begins, self.load) - capacity, max(begins, self.load) - capacity
        if high <= 0:
            return 0
        seconds = (until - time) * (1 if low >= 0 else high / (high - low))
        self.lost += (high + max(low, 0)) / 2 * seconds
        return seconds
