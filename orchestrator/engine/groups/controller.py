"""The rules by which a group changes its size, and chooses the members that go or are rebuilt.

These are pure functions. `members.py` describes a stored group to them, and `apply/scaling.py`
carries out what they decide.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, auto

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

    @property
    def counts(self) -> bool:
        """Whether it counts as working when a signal's adjustment is applied."""
        return self.health > Health.LOST and not self.is_leaving

    @property
    def needs_building(self) -> bool:
        """Whether a group that grows also rebuilds it. Scaling touches no other member."""
        return self.health <= Health.UNHEALTHY


def removal_order(members: Iterable[Member]) -> list[Member]:
    """Sort members in the order in which a scale-in removes them."""

    def worth(it: Member) -> tuple[bool, bool, Health, bool, int]:
        was_built = it.health > Health.NEVER_BUILT
        return was_built, not it.is_leaving, it.health, it.is_stable, it.position

    return sorted(members, key=worth)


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
