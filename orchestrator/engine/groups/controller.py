"""The rules for every kind of group: its size, and which members it adds, keeps or removes.

These are pure functions. `members.py` describes a stored group to them, and `rollout.py` puts the
members that an update changes into batches.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from itertools import groupby, islice

from orchestrator.resources.nesting import GroupSpec
from orchestrator.resources.scaling import Adjustment, Measure, clamp

from .placement import Placement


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
    is_new: bool = False
    """It has yet to be built in full, or its application has yet to come up."""
    zone: str = ""
    holds_data: bool = False
    is_protected: bool = False
    is_down: bool = False
    """Its application fails its health check."""
    is_late: bool = False
    """It was added while the update ran, so the update's plan does not know it."""
    must_go: str = ""
    """Why it is removed whatever the group's size, if it is."""

    @property
    def counts(self) -> bool:
        """Whether it counts as working when a signal's adjustment is applied."""
        return self.health > Health.LOST and not (self.is_leaving or self.must_go)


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
    rebuilds: bool = False
    zone: str = ""


_TROUBLES = {
    Health.NEVER_BUILT: "it was never built",
    Health.ABSENT: "it is missing",
    Health.LOST: "it is in error",
    Health.UNHEALTHY: "it is unhealthy",
    Health.IN_ERROR: "it is in error",
    Health.STOPPED: "it is stopped",
}


def reconcile(
    group: GroupSpec,
    members: Sequence[Member],
    occasion: Occasion,
    *,
    replacing: Collection[str] | None = None,
    full_zones: Collection[str] = (),
) -> list[MemberStep]:
    """Return one step for each member that the group has or should have.

    The members that it should have come first, with those most worth keeping at the front. With
    `replacing`, healing rebuilds those members and no others.
    """
    present = {it.name: it for it in members}
    if group.has_fixed_names:
        desired = list(islice(group.names(), group.size))
    else:
        ranked = removal_order(it for it in members if not it.must_go)
        desired = [it.name for it in reversed(ranked)][: group.size]
        desired += islice(group.names(), group.size - len(desired))
    staying = {name: present.pop(name) for name in desired if name in present}
    steps = [
        _step_to_stay(staying[name], occasion, replacing)
        if name in staying
        else MemberStep(Move.ADD, name)
        for name in desired
    ]
    if group.zones:
        steps = _with_zones(steps, staying, Placement(group.zones, full_zones), occasion)
    named = set(group.named_for_removal)
    return steps + [_step_to_go(it, is_named=it.name in named) for it in present.values()]


def removal_order(members: Iterable[Member]) -> list[Member]:
    """Sort members in the order in which a scale-in removes them."""

    def worth(it: Member) -> tuple[bool | Health, ...]:
        health = min(it.health, Health.UNHEALTHY) if it.is_down else it.health
        return (
            not it.must_go,
            it.is_protected,
            health > Health.NEVER_BUILT,
            health > Health.LOST or it.is_busy,  # a lost member that is busy may be on its way back
            not it.is_leaving,
            health > Health.LOST and not it.is_new,
            health,
            not it.is_late,
            it.is_stable,
        )

    ranked = sorted(members, key=lambda it: (worth(it), it.position))
    counts = Counter(it.zone for it in ranked)
    if len(counts) <= 1:
        return ranked
    alike = (list(members) for _, members in groupby(ranked, worth))
    return [it for members in alike for it in _from_the_fullest_zone(members, counts)]


def _from_the_fullest_zone(members: Sequence[Member], counts: Counter[str]) -> Iterator[Member]:
    """Yield the oldest member of the fullest zone, again and again. Lowers `counts` as it goes."""
    queues: dict[str, deque[Member]] = defaultdict(deque)
    for member in members:
        queues[member.zone].append(member)
    for _ in members:
        left = (it for it in queues.values() if it)
        member = min(left, key=lambda it: (-counts[it[0].zone], it[0].position)).popleft()
        counts[member.zone] -= 1
        yield member


def _with_zones(
    steps: Sequence[MemberStep],
    members: Mapping[str, Member],
    placement: Placement,
    occasion: Occasion,
) -> list[MemberStep]:
    """Give each step a zone. A member moves only if it must, or is built anew with no data."""

    def moves(step: MemberStep) -> bool:
        if (member := members.get(step.name)) is None:
            return True
        is_rebuilt = member.health is Health.NEVER_BUILT or step.rebuilds
        if is_rebuilt and not (member.holds_data or placement.is_open(member.zone)):
            return True
        return occasion is Occasion.UPDATE and member.zone not in placement.zones

    moving = [it.name for it in steps if moves(it)]
    zones = {name: it.zone for name, it in members.items()}
    zones |= placement.spread(moving, zones)
    return [replace(it, zone=zones[it.name]) for it in steps]


def spare_names(group: GroupSpec) -> Iterator[str]:
    """Yield names for the extra members that keep the minimum in service during a rollout."""
    return islice(group.names(), group.size if group.has_fixed_names else 0, None)


def _step_to_stay(
    member: Member, occasion: Occasion, replacing: Collection[str] | None
) -> MemberStep:
    if occasion is Occasion.UPDATE:
        return MemberStep(Move.APPLY, member.name)
    needs_building = Health.NEVER_BUILT if occasion is Occasion.SCALE_IN else Health.UNHEALTHY
    if replacing is not None:
        if member.name in replacing and (
            member.health is Health.UNHEALTHY or not member.is_protected
        ):
            because = _TROUBLES.get(member.health, "its application is dead")
            return MemberStep(Move.APPLY, member.name, because, rebuilds=True)
    elif member.health <= needs_building:
        return MemberStep(Move.APPLY, member.name, _TROUBLES[member.health], rebuilds=True)
    elif occasion is Occasion.HEALING and member.has_lost_part:
        return MemberStep(Move.APPLY, member.name, "it has lost a part")
    if member.is_busy or member.is_leaving:
        return MemberStep(Move.APPLY, member.name, "earlier work on it is unfinished")
    return MemberStep(Move.KEEP, member.name)


def _step_to_go(member: Member, *, is_named: bool) -> MemberStep:
    if is_named:
        return MemberStep(Move.REMOVE, member.name, "a removal policy names it")
    if member.must_go:
        return MemberStep(Move.REMOVE, member.name, member.must_go)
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
