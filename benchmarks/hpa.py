"""A model of the rule of Kubernetes' HorizontalPodAutoscaler, with its default behaviour."""

import math
from collections import deque
from collections.abc import Sequence

from orchestrator.autoscaling.replay import Minute
from orchestrator.autoscaling.sizing import Group

SYNC_SECONDS = 15
TOLERANCE = 0.1
STABILISATION_SECONDS = 300
MOST_NEW_PODS = 4
"""A group may grow by this many pods, or double, in one sync."""


def follow(group: Group, loads: Sequence[float], per_pod: float) -> list[Minute]:
    """`loads` has the total load at each sync. Of the group, only its sizes and boot time count."""
    ready_at, minutes = deque([0.0] * group.size), list[Minute]()
    recommended = deque([group.size], maxlen=STABILISATION_SECONDS // SYNC_SECONDS)
    ready = group.size
    for sync, load in enumerate(loads):
        time, size = sync * SYNC_SECONDS, len(ready_at)
        while ready < size and ready_at[ready] <= time:
            ready += 1
        recommended.append(_recommend(load / per_pod, ready, size))
        if recommended[-1] > size:
            wanted = min(recommended[-1], max(2 * size, size + MOST_NEW_PODS), group.max)
            ready_at.extend([time + group.boot_seconds] * (wanted - size))
        else:
            for _ in range(size - max(*recommended, group.min)):
                ready_at.pop()  # pods that are not ready go first
            ready = min(ready, len(ready_at))
        if time % 60 == 0:
            minutes.append(Minute(time, load, len(ready_at), ready))
    return minutes


def _recommend(needed: float, ready: int, size: int) -> int:
    """The usage is a mean over the ready pods. Before growing, the others count as idle."""
    is_low = needed / ready < 1 - TOLERANCE
    is_high = needed / size > 1 + TOLERANCE
    return math.ceil(needed) if is_low or is_high else size
