"""How every page names and colours a stack's conditions."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from orchestrator.datatypes.conditions import Code, Condition, in_force

TITLES = {
    Code.FAILED: "Failed",
    Code.SHORT: "Short of members",
    Code.UNHEALTHY: "Unhealthy",
    Code.WAITING: "Waits for a person",
    Code.ROLLED_BACK: "Rolled back",
    Code.UNREACHABLE: "Unreachable",
    Code.DRIFTED: "Drifted",
    Code.AT_MAXIMUM: "At its maximum",
}
_TONES = {
    **dict.fromkeys((Code.FAILED, Code.SHORT, Code.UNHEALTHY), "failed"),
    Code.WAITING: "suspended",
}


@dataclass(frozen=True)
class ShownCondition:
    code: Code
    title: str
    tone: str
    """The name of its CSS class and of its icon."""
    message: str
    since: datetime
    resource: str


def shown_conditions(conditions: Iterable[Condition], now: datetime) -> list[ShownCondition]:
    """Return those that are in force, worst first."""
    return [
        ShownCondition(
            it.code,
            TITLES[it.code],
            _TONES.get(it.code, "drifted"),
            it.message,
            it.since,
            it.resource,
        )
        for it in in_force(conditions, now)
    ]
