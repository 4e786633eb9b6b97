"""The rules for every kind of group: its size, and which members it adds, keeps or removes.

These are pure functions. `members.py` describes a stored group to them, and `rollout.py` puts the
members that an update changes into batches.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from itertools import islice

from orchestrator.resources.nesting import GroupSpec
from orchestrator.resources.scaling import Adjustment, Measure, clamp


class Declined(Exception):
    """The size stays as it is. The message says why."""


class Health(IntEnum):
    """A member's health, worst first. It comes from the member's objects, not its status."""

    NEVER_BUILT = auto()
    ABSENT = auto()
    LOST = auto()
    """Its server is in error, and can be replaced without losing a volume."""
    UNHEALTHY = auto()
    """It is marked unhealthy, or it released its ports to a replacement that failed."""
    IN_ERROR = auto()
    """Its server is in error, but is kept because a volume would be deleted with it."""
    STOPPED = auto()
    DEGRADED = auto()
    """It runs, but its last change failed or one of its other parts is in error."""
    WORKING = auto()


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    health: Health
    is_leaving: bool
    """An earlier command chose it for removal, and has yet to delete it."""
    is_stable: bool
    """False if it has a definition that was never rolled out to the whole group."""
    position: int
    """Lower is older."""
    is_busy: bool = False
    has_lost_part: bool = False
    """Something in it, not necessarily its server, is missing or broken and can be replaced."""

    @property
    def counts(self) -> bool:
        """Whether it counts as working when a signal's adjustment is applied."""
        return self.health > Health.LOST and not self.is_leaving


class Occasion(Enum):
    """Why a group is reconciled. It decides what happens to the members that stay."""

    UPDATE = auto()
    """Each is compared with the new definition."""
    RESIZE = auto()
    """A scale-out or a resize. Those that cannot serve are rebuilt."""
    SCALE_IN = auto()
    """They are left alone."""
    HEALING = auto()
    """As for a resize, and those that have lost any part are repaired too."""


class Move(Enum):
    ADD = auto()
    KEEP = auto()
    APPLY = auto()
    """Bring the member in line with its definition, which may rebuild it or change nothing."""
    REMOVE = auto()


@dataclass(frozen=True, slots=True)
class MemberStep:
    move: Move
    name: str
    because: str = ""


_TROUBLES = {
    Health.NEVER_BUILT: "it was never built",
    Health.ABSENT: "it is missing",
    Health.LOST: "it is in error",
    Health.UNHEALTHY: "it is unhealthy",
    Health.IN_ERROR: "it is in error",
    Health.STOPPED: "it is stopped",
}


def reconcile(group: GroupSpec, members: Sequence[Member], occasion: Occasion) -> list[MemberStep]:
    """Return one step for each member that the group has or should have.

    The members that it should have come first, with those most worth keeping at the front.
    """
    present = {it.name: it for it in members}
    if group.has_fixed_names:
        desired = list(islice(group.names(), group.size))
    else:
        desired = [it.name for it in reversed(removal_order(members))][: group.size]
        desired += islice(group.names(), group.size - len(desired))
    steps = [
        _step_to_stay(present.pop(name), occasion)
        if name in present
        else MemberStep(Move.ADD, name)
        for name in desired
    ]
    named = set(group.named_for_removal)
    return steps + [_step_to_go(it, is_named=it.name in named) for it in present.values()]


def removal_order(members: Iterable[Member]) -> list[Member]:
    """Sort members in the order in which a scale-in removes them."""

    def worth(it: Member) -> tuple[bool, bool, Health, bool, int]:
        was_built = it.health > Health.NEVER_BUILT
        return was_built, not it.is_leaving, it.health, it.is_stable, it.position

    return sorted(members, key=worth)


def spare_names(group: GroupSpec) -> Iterator[str]:
    """Yield names for the extra members that keep the minimum in service during a rollout."""
    return islice(group.names(), group.size if group.has_fixed_names else 0, None)


def _step_to_stay(member: Member, occasion: Occasion) -> MemberStep:
    if occasion is Occasion.UPDATE:
        return MemberStep(Move.APPLY, member.name)
    needs_building = Health.LOST if occasion is Occasion.SCALE_IN else Health.UNHEALTHY
    if member.health <= needs_building:
        return MemberStep(Move.APPLY, member.name, _TROUBLES[member.health])
    if occasion is Occasion.HEALING and member.has_lost_part:
        return MemberStep(Move.APPLY, member.name, "it has lost a part")
    if member.is_busy or member.is_leaving:
        return MemberStep(Move.APPLY, member.name, "earlier work on it is unfinished")
    return MemberStep(Move.KEEP, member.name)


def _step_to_go(member: Member, *, is_named: bool) -> MemberStep:
    if is_named:
        return MemberStep(Move.REMOVE, member.name, "a removal policy names it")
    trouble = f", and {_TROUBLES[member.health]}" if member.health in _TROUBLES else ""
    return MemberStep(Move.REMOVE, member.name, f"the group shrinks{trouble}")


def size_after_signal(adjustment: Adjustment, working: int, low: int, size: int, high: int) -> int:
    """Return the group's new size, or raise `Declined`.

    The adjustment counts from the `working` members. With a size of 11 and only 10 built, one more
    is 11 again and one fewer is 9. So failures do not pile up, and a scale-in builds nothing.
    """
    asked = adjustment.wanted_size(working)
    after = clamp(asked, low, high)
    is_relative = adjustment.measure is not Measure.EXACT
    if is_relative and adjustment.amount >= 0:
        after = max(after, size)
    elif is_relative and after > working:
        raise Declined(f"the group is below its minimum of {low}")
    if after != size or after != working:
        return after
    if asked == size:
        raise Declined(f"the size would stay {size}")
    raise Declined(f"the group is at its {'maximum' if asked > size else 'minimum'} of {size}")
