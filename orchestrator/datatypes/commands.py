"""What a command asks for, and how it ended. A command of any other kind has no arguments."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from .groups import Assessment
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
    back_up: bool = False
    """Back up each object that the update deletes or erases, if its type can."""
    snapshot: str = ""
    """The id of the snapshot that it restores, if it does."""
    backups: dict[str, str] = {}
    """That snapshot's backups, by the path of the resource that is made anew from each."""


class Cancel(_Arguments, frozen=True):
    interrupts: Action
    rollback: bool = False
    rejects: str = ""
    """The path of the group whose canary was waiting for approval, if any was."""


class Signal(_Arguments, frozen=True):
    alarm: str = ""
    """The name of the alarm that sent it, if the request gave one."""


class Resize(_Arguments, frozen=True):
    size: int
    replaces: str = ""
    """The member whose replacement is the purpose of this resize."""
    removes: str = ""
    """The member to remove. The size then follows from the group's size when this starts."""


class Autoscale(_Arguments, frozen=True):
    """A resize that the autoscaler chose. It lapses if it cannot start in time."""

    before: int
    size: int
    because: str
    valid_until: datetime
    unscheduled: int | None = None
    """As in `Sizing`."""


class Replace(_Arguments, frozen=True):
    """The members that a health rule replaces. It lapses if it cannot start in time."""

    members: tuple[str, ...]
    dead_servers: tuple[str, ...]
    """The rows of the servers whose application is dead."""
    because: str
    valid_until: datetime
    keeps: bool = False
    """The members stay. This only clears away an attempt to replace them that failed."""


class Protect(_Arguments, frozen=True):
    enabled: bool


class Assess(_Arguments, frozen=True):
    assessment: Assessment


class ClearHook(_Arguments, frozen=True):
    hook: str


class OnSnapshot(_Arguments, frozen=True):
    snapshot: str


Arguments = (
    Apply
    | Cancel
    | Signal
    | Resize
    | Autoscale
    | Replace
    | Protect
    | Assess
    | ClearHook
    | OnSnapshot
)


class Scaling(Struct, frozen=True):
    """What a signal, a resize or self-healing came to mean once it started."""

    group: str
    """The id of the group's row."""
    before: int
    after: int
    cooldown: float | None
    """None means the group's own cooldown."""
    added: tuple[str, ...] | None = None
    """If it runs beside other work on the group, the members that it adds. It does nothing else."""
    during: int = 0
    """The id of the update that it runs beside, if any."""


class Outcome(StrEnum):
    COMPLETE = "complete"
    FAILED = "failed"
    ROLLED_BACK = "rolled back"
    SUPERSEDED = "superseded"
    DECLINED = "declined"
    DELIVERED = "delivered"
