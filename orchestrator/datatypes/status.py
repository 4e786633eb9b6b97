"""Enumerations of the statuses of stacks, resources and commands."""

from enum import IntEnum, IntFlag, StrEnum


class Action(StrEnum):
    INIT = "INIT"
    CREATE = "CREATE"
    ADOPT = "ADOPT"
    UPDATE = "UPDATE"
    DELETE = "DELETE"
    SUSPEND = "SUSPEND"
    RESUME = "RESUME"
    CHECK = "CHECK"
    ROLLBACK = "ROLLBACK"
    SIGNAL = "SIGNAL"
    SNAPSHOT = "SNAPSHOT"
    RESTORE = "RESTORE"


MAKING = (Action.CREATE, Action.ADOPT)
"""The actions that bring a resource into a stack."""


class State(StrEnum):
    IN_PROGRESS = "IN_PROGRESS"
    COMPLETE = "COMPLETE"
    FAILED = "FAILED"


class Role(StrEnum):
    """A row's role among those with the same resource name: in use, a replacement being created,
    or waiting to be deleted.
    """

    CURRENT = "current"
    INCOMING = "incoming"
    RETIRED = "retired"


class Deletion(StrEnum):
    DELETE = "Delete"
    RETAIN = "Retain"
    SNAPSHOT = "Snapshot"


class Protection(IntFlag):
    """Why a resource may not be deleted, removed or replaced."""

    BY_HAND = 1
    BY_ENVIRONMENT = 2
    """Its `restricted_actions` have `delete`."""


class Kind(StrEnum):
    CREATE = "create"
    UPDATE = "update"
    DELETE = "delete"
    SUSPEND = "suspend"
    RESUME = "resume"
    CHECK = "check"
    CANCEL = "cancel"
    SIGNAL = "signal"
    RESIZE = "resize"
    PRUNE = "prune"
    """Deletes one nested stack."""
    REPORT = "report"
    UNHOOK = "unhook"
    ROTATE = "rotate"
    PROTECT = "protect"
    """Turns a member's protection from scale-in on or off."""
    ASSESS = "assess"
    """Records what the autoscaler has found out about a group."""
    MARK = "mark"
    HEAL = "heal"
    """Replaces one group's lost or dead members."""
    CONFIGURE = "configure"
    """Changes a setting of the stack, at once."""
    SNAPSHOT = "snapshot"
    DELETE_SNAPSHOT = "delete_snapshot"
    """It leaves the stack's status alone, and runs beside any other command."""

    @property
    def supersedes(self) -> bool:
        return self in (Kind.UPDATE, Kind.DELETE, Kind.CANCEL)

    @property
    def past_tense(self) -> str:
        return "cancelled" if self is Kind.CANCEL else self.removesuffix("e") + "ed"

    @property
    def is_notice(self) -> bool:
        return self in (Kind.REPORT, Kind.UNHOOK, Kind.ROTATE, Kind.PROTECT, Kind.ASSESS)

    @property
    def is_for_whole_stack(self) -> bool:
        for_a_branch = (Kind.SIGNAL, Kind.RESIZE, Kind.PRUNE, Kind.HEAL)
        others = (*for_a_branch, Kind.MARK, Kind.CONFIGURE, Kind.DELETE_SNAPSHOT)
        return not self.is_notice and self not in others


class RepairScope(IntEnum):
    """How much of the recorded drift a command should repair."""

    NOTHING = 0
    LOST = 1
    """Only objects that are missing, or broken and without data."""
    ALL = 2


class Progress(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"


def condition(action: str, state: str, drift: object = None) -> str:
    """Return the key under which a resource is counted in its stack's `health`."""
    if action == Action.INIT:
        return "pending"
    if drift and state == State.COMPLETE:
        return "drifted"
    if action == Action.SUSPEND and state == State.COMPLETE:
        return "suspended"
    return state.lower()
