"""What a scaling group and its members remember, besides the group's size."""

from datetime import datetime

from msgspec import Struct

from .conditions import Code

APPROVAL = "approval"
"""The hook at which a group waits for a person to approve its canary."""


class MemberState(Struct, frozen=True, omit_defaults=True):
    zone: str = ""
    is_protected: bool = False
    is_named: bool = False
    """Someone asked for its removal, which any later command carries out."""
    canary_of: int = 0
    """If it is a canary, the id of the update that made it."""
    added_during: int = 0
    """If the group grew while an update ran, the id of that update."""


class Window(Struct, frozen=True):
    """A group's bounds, as the schedules that are in force have narrowed them."""

    min: int
    max: int


class Finding(Struct, frozen=True):
    """Something that the autoscaler found wrong with a group. It becomes a condition."""

    code: Code
    message: str


class Assessment(Struct, frozen=True, omit_defaults=True):
    """What the engine needs to know of the autoscaler's last evaluation."""

    window: Window | None = None
    findings: tuple[Finding, ...] = ()
    down: tuple[str, ...] = ()
    """The members that fail their health check."""
    starting: tuple[str, ...] = ()
    """The members whose application has yet to come up, and still has time to."""


class CanaryProgress(Struct, frozen=True, omit_defaults=True):
    command: int
    baking_since: datetime | None = None
    awaits_approval: bool = False
    has_passed: bool = False
    has_failed: bool = False


class GroupState(Struct, frozen=True, omit_defaults=True):
    assessment: Assessment = Assessment()
    canary: CanaryProgress | None = None
    full_zones: dict[str, datetime] = {}
    """The zones in which a server could not be built, each with when to try it again."""

    def zones_to_avoid(self, now: datetime) -> set[str]:
        return {zone for zone, until in self.full_zones.items() if now < until}
