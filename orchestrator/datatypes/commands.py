"""What a command asks for, and how it ended. A command of any other kind has no arguments."""

from enum import StrEnum

from msgspec import Struct

from .status import Action


class _Arguments(Struct, frozen=True, omit_defaults=True, tag=str.lower):
    pass


class Apply(_Arguments, frozen=True):
    """The options of a create or update."""

    rollback: bool = False
    adopts: bool = False
    keep_sizes: bool = False
    repair: bool = False
    """Also correct the drift that is on record."""
    converge: bool = False
    """Read every object first, to find drift."""


class Cancel(_Arguments, frozen=True):
    interrupts: Action
    rollback: bool = False


class Signal(_Arguments, frozen=True):
    alarm: str = ""
    """The name of the alarm that sent it, if the request gave one."""


class Resize(_Arguments, frozen=True):
    size: int
    replaces: str = ""
    """The member whose replacement is the purpose of this resize."""


class ClearHook(_Arguments, frozen=True):
    hook: str


Arguments = Apply | Cancel | Signal | Resize | ClearHook


class Scaling(Struct, frozen=True):
    """What a signal, a resize or self-healing came to mean once it started."""

    group: str
    """The id of the group's row."""
    before: int
    after: int
    cooldown: float | None
    """None means the group's own cooldown."""


class Outcome(StrEnum):
    COMPLETE = "complete"
    FAILED = "failed"
    ROLLED_BACK = "rolled back"
    SUPERSEDED = "superseded"
    DECLINED = "declined"
    DELIVERED = "delivered"
