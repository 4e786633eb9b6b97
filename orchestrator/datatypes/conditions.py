"""A root stack's conditions: what about it needs someone's attention now."""

from collections.abc import Iterable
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


class Condition(Struct, frozen=True, omit_defaults=True):
    code: Code
    message: str
    since: datetime
    until: datetime | None = None
    """When it ends by itself, if it does."""
    resource: str = ""
    """The id of the resource that the message names first, if the condition is about one."""


def in_force(conditions: Iterable[Condition], now: datetime) -> list[Condition]:
    return [it for it in conditions if it.until is None or now < it.until]


def replacing(
    conditions: Iterable[Condition], code: Code, new: Condition | None
) -> list[Condition]:
    """Return the conditions, worst first, with `new` in place of the one with this code."""
    by_code: dict[Code, Condition | None] = {it.code: it for it in conditions}
    by_code[code] = new
    return list(filter(None, map(by_code.get, Code)))
