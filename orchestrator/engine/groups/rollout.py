"""Splits a group's update into batches. They depend only on the rows, so they survive a restart."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice

from orchestrator.language.template import Definition
from orchestrator.resources.nesting import Blueprint, Rolling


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
    definitions: Mapping[str, Definition]
    first: list[str]
    """The members that are handled first, outside any batch."""
    batches: list[list[str]] = field(default_factory=list)
    pause: float = 0
    spares: Collection[str] = ()


def spares_needed(blueprint: Blueprint, outdated: int, reserve: int = 0, existing: int = 0) -> int:
    """Return how many extra members a rollout needs to keep `min_in_service`.

    `reserve` counts members that are to be removed, but serve until the rollout ends.
    """
    if not (outdated and (policy := blueprint.rolling)):
        return 0
    size = len(blueprint.definitions)
    least = min(policy.min_in_service, size, existing or size)
    return max(0, least + min(policy.batch, outdated) - size - reserve)


def arrange(
    blueprint: Blueprint, members: Mapping[str, Progress], reserve: Collection[str], *, is_new: bool
) -> Rollout:
    """Choose a rollout's spares and batches, from each member's progress."""

    def those(state: Progress) -> list[str]:
        return [name for name in blueprint.definitions if members[name] is state]

    done, new = those(Progress.DONE), those(Progress.NEW)
    # A blueprint lists the most valuable members first, so reverse it to update them last.
    unhealthy, outdated = those(Progress.UNHEALTHY)[::-1], those(Progress.OUTDATED)[::-1]
    policy = blueprint.first_batches if is_new else blueprint.rolling
    if policy is None or not (is_new or unhealthy or outdated):
        return Rollout(blueprint.definitions, list(blueprint.definitions))

    existing = len(members) - len(new) + len(reserve)
    needed = spares_needed(blueprint, len(outdated), len(reserve), existing)
    spares = dict(islice((it for it in blueprint.spares() if it[0] not in reserve), needed))
    dropped = set(outdated[: len(spares)] if blueprint.keeps_spares else ())
    kept = {name: it for name, it in blueprint.definitions.items() if name not in dropped}
    batches = _batches(
        policy,
        idle=[*unhealthy, *new, *spares],
        outdated=outdated[len(dropped) :],
        serving=len(done) + len(outdated) + len(reserve),
        least=min(policy.min_in_service, len(members), existing),
    )
    return Rollout(kept | spares, done, batches, policy.pause, spares)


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
