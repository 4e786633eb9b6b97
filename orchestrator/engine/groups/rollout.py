"""Splits a group's update into batches. They depend only on the rows, so they survive a restart."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice

from orchestrator.resources.nesting import GroupSpec, Rolling

from .controller import spare_names


class Progress(Enum):
    """How far a rollout has come with one member."""

    DONE = auto()
    """It needs no change, or this operation has already started on it."""
    NEW = auto()
    UNHEALTHY = auto()
    OUTDATED = auto()
    """It needs a change, and stays in service until its batch begins."""


@dataclass(frozen=True)
class Rollout:
    members: list[str]
    first: list[str]
    """The members that are handled first, outside any batch."""
    batches: list[list[str]] = field(default_factory=list)
    pause: float = 0
    spares: Collection[str] = ()
    temporary: Collection[str] = ()
    """The spares that take no member's place, and so are deleted afterwards."""


def spares_needed(group: GroupSpec, outdated: int, reserve: int = 0, existing: int = 0) -> int:
    """Return how many extra members a rollout needs to keep `min_in_service`.

    `reserve` counts members that are to be removed, but serve until the rollout ends.
    """
    if not (outdated and (policy := group.rolling)):
        return 0
    least = min(policy.min_in_service, group.size, existing or group.size)
    return max(0, least + min(policy.batch, outdated) - group.size - reserve)


def arrange(
    group: GroupSpec,
    members: Mapping[str, Progress],
    reserve: Collection[str],
    *,
    is_new: bool,
    protected: Collection[str] = (),
) -> Rollout:
    """Choose a rollout's spares and batches. `members` lists those most worth keeping first.

    Where any members will do, the spares stay, and as many of the outdated members are dropped.
    A `protected` one never is.
    """

    def those(state: Progress) -> list[str]:
        return [name for name, it in members.items() if it is state]

    done, new = those(Progress.DONE), those(Progress.NEW)
    unhealthy, outdated = those(Progress.UNHEALTHY)[::-1], those(Progress.OUTDATED)[::-1]
    policy = group.first_batches if is_new else group.rolling
    if policy is None or not (is_new or unhealthy or outdated):
        return Rollout(list(members), list(members))

    existing = len(members) - len(new) + len(reserve)
    needed = spares_needed(group, len(outdated), len(reserve), existing)
    spares = list(islice((it for it in spare_names(group) if it not in reserve), needed))
    expendable = () if group.has_fixed_names else (it for it in outdated if it not in protected)
    dropped = set(islice(expendable, len(spares)))
    kept = [name for name in members if name not in dropped]
    batches = _batches(
        policy,
        idle=[*unhealthy, *new, *spares],
        outdated=[it for it in outdated if it not in dropped],
        serving=len(done) + len(outdated) + len(reserve),
        least=min(policy.min_in_service, len(members), existing),
    )
    return Rollout(kept + spares, done, batches, policy.pause, spares, spares[len(dropped) :])


def _batches(
    policy: Rolling, idle: list[str], outdated: list[str], serving: int, least: int
) -> list[list[str]]:
    """Split members into batches that keep `least` in service.

    Members that are out of service go first, and each one that comes up allows one more serving
    member to be updated.
    """
    queue, batches, start = idle + outdated, [], 0
    while start < len(queue):
        waiting = max(0, len(idle) - start)
        may_stop = serving + len(idle) - waiting - least
        size = max(1, min(policy.batch, waiting + max(0, may_stop)))
        batches.append(queue[start : start + size])
        start += size
    return batches
