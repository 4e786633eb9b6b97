"""A root stack's conditions: what about it needs someone's attention now."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct


class Code(StrEnum):
    """Worst first."""

    FAILED = auto()
    SHORT = auto()
    UNHEALTHY = auto()
    WAITING = auto()
    ROLLED_BACK = auto()
    UNREACHABLE = auto()
    DRIFTED = auto()
    AT_MAXIMUM = auto()


OUTCOMES = (Code.FAILED, Code.ROLLED_BACK)
"""The conditions that say how the last operation went. They are absent while the next one runs."""


class Condition(Struct, frozen=True, omit_defaults=True):
    code: Code
    message: str
    since: datetime
    until: datetime | None = None
    """When it ends by itself, if it does."""
    resource: str = ""
    """The id of the resource that the message names first, if the condition is about one."""


class ConditionChanges(Struct, frozen=True):
    """What one commit does to a stack's conditions, as far as notices report it."""

    started: Sequence[Condition] = ()
    ended: Sequence[Condition] = ()
    retimed: Sequence[Code] = ()
    """The conditions that will no longer end by themselves at the time that was expected."""
    expiring: Sequence[Condition] = ()
    """The conditions that have a new time at which they end by themselves."""
    is_deleted: bool = False
    """Whether the stack was deleted while it had a condition."""

    def __bool__(self) -> bool:
        return any((self.started, self.ended, self.retimed, self.expiring, self.is_deleted))


def compare(
    before: Sequence[Condition],
    unresolved: Sequence[Condition],
    after: Sequence[Condition],
    *,
    undecided: Collection[Code] = (),
    is_deleted: bool = False,
) -> tuple[ConditionChanges, list[Condition]]:
    """Return the changes from `before` to `after`, and the conditions that are now unresolved.

    A condition with an `undecided` code does not end when it disappears, but becomes unresolved,
    as `failed` does during a retry. If it returns, it starts again only if its cause is new.
    """
    old, hidden, new = ({it.code: it for it in each} for each in (before, unresolved, after))
    retimed = [
        c for c, it in old.items() if it.until and (c not in new or new[c].until != it.until)
    ]
    if is_deleted:
        return ConditionChanges(retimed=retimed, is_deleted=bool(old or hidden)), []
    appeared = (it for it in after if it.code not in old)
    started = [
        it for it in appeared if it.code not in hidden or hidden[it.code].message != it.message
    ]
    gone = [it for code, it in (hidden | old).items() if code not in new]
    if not new.keys().isdisjoint(OUTCOMES):  # a failure that turns into a rollback is no recovery
        gone = [it for it in gone if it.code not in OUTCOMES]
    ended = [it for it in gone if it.code not in undecided]
    expiring = [
        it for it in after if it.until and it.until != (it.code in old and old[it.code].until)
    ]
    changes = ConditionChanges(started, ended, retimed, expiring)
    return changes, [it for it in gone if it.code in undecided]


def in_force(conditions: Iterable[Condition], now: datetime) -> list[Condition]:
    return [it for it in conditions if it.until is None or now < it.until]


def replacing(
    conditions: Iterable[Condition], code: Code, new: Condition | None
) -> list[Condition]:
    """Return the conditions, worst first, with `new` in place of the one with this code."""
    by_code: dict[Code, Condition | None] = {it.code: it for it in conditions}
    by_code[code] = new
    return list(filter(None, map(by_code.get, Code)))
