"""The stages in the life of a row's object, and the only transitions between them.

A stage is not Heat's status. A server whose create failed is CREATE_FAILED here for good, whatever
a later check, suspend or resume writes into its status.
"""

from enum import Enum, StrEnum, auto

from .status import Action, State


class Stage(StrEnum):
    PLANNED = auto()
    """Nothing has been done for it yet."""
    CREATING = auto()
    CREATE_FAILED = auto()
    PARTIAL = auto()
    """A nested stack that has yet to be built in full. An update continues it."""
    CREATED = auto()
    RELEASED = auto()
    """It gave up what a replacement needs, such as its address, and can take that back."""
    DELETING = auto()
    DELETE_FAILED = auto()
    DELETED = auto()


class Trigger(Enum):
    BEGIN_CREATE = auto()
    ADD_STACK = auto()
    BEGIN_UPDATE = auto()
    BEGIN_DELETE = auto()
    APPLIED = auto()
    """A create, adoption or update succeeded."""
    CALL_OFF_DELETE = auto()
    DELETED = auto()
    FAILED = auto()
    RELEASE = auto()
    RESTORE = auto()


TRANSITIONS: dict[Stage, dict[Trigger, Stage]] = {
    Stage.PLANNED: {
        Trigger.BEGIN_CREATE: Stage.CREATING,
        Trigger.ADD_STACK: Stage.PARTIAL,
    },
    Stage.CREATING: {
        Trigger.APPLIED: Stage.CREATED,
        Trigger.FAILED: Stage.CREATE_FAILED,
        Trigger.RELEASE: Stage.CREATE_FAILED,  # to the old object, after a timeout
        Trigger.BEGIN_UPDATE: Stage.CREATING,
        Trigger.BEGIN_DELETE: Stage.DELETING,
    },
    Stage.CREATE_FAILED: {
        Trigger.APPLIED: Stage.RELEASED,  # it finished after all, under the next worker
        Trigger.FAILED: Stage.CREATE_FAILED,
        Trigger.RELEASE: Stage.CREATE_FAILED,
        Trigger.BEGIN_DELETE: Stage.DELETING,
    },
    Stage.PARTIAL: {
        Trigger.BEGIN_CREATE: Stage.PARTIAL,
        Trigger.BEGIN_UPDATE: Stage.PARTIAL,
        Trigger.APPLIED: Stage.CREATED,
        Trigger.FAILED: Stage.PARTIAL,
        Trigger.BEGIN_DELETE: Stage.DELETING,
    },
    Stage.CREATED: {
        Trigger.BEGIN_UPDATE: Stage.CREATED,
        Trigger.APPLIED: Stage.CREATED,
        Trigger.FAILED: Stage.CREATED,
        Trigger.RELEASE: Stage.RELEASED,
        Trigger.BEGIN_DELETE: Stage.DELETING,
    },
    Stage.RELEASED: {
        Trigger.BEGIN_UPDATE: Stage.RELEASED,
        Trigger.APPLIED: Stage.CREATED,
        Trigger.FAILED: Stage.RELEASED,
        Trigger.RELEASE: Stage.RELEASED,
        Trigger.RESTORE: Stage.CREATED,
        Trigger.BEGIN_DELETE: Stage.DELETING,
    },
    Stage.DELETING: {
        Trigger.BEGIN_DELETE: Stage.DELETING,
        Trigger.CALL_OFF_DELETE: Stage.CREATED,  # only for a nested stack
        Trigger.DELETED: Stage.DELETED,
        Trigger.FAILED: Stage.DELETE_FAILED,
        Trigger.RELEASE: Stage.DELETING,
    },
    Stage.DELETE_FAILED: {
        Trigger.BEGIN_UPDATE: Stage.RELEASED,  # it may have released something before the delete
        Trigger.FAILED: Stage.DELETE_FAILED,
        Trigger.RELEASE: Stage.DELETE_FAILED,
        Trigger.RESTORE: Stage.DELETE_FAILED,
        Trigger.BEGIN_DELETE: Stage.DELETING,
    },
    Stage.DELETED: {},
}

_BEGINNINGS: dict[str, Trigger] = {
    Action.CREATE: Trigger.BEGIN_CREATE,
    Action.ADOPT: Trigger.BEGIN_CREATE,
    Action.UPDATE: Trigger.BEGIN_UPDATE,
    Action.DELETE: Trigger.BEGIN_DELETE,
}


def trigger_of(action: str, state: State) -> Trigger | None:
    """Return what a new status means for the stage. Check, suspend and resume mean nothing."""
    if action not in _BEGINNINGS or state is State.IN_PROGRESS:
        return _BEGINNINGS.get(action)
    if state is State.FAILED:
        return Trigger.FAILED
    return Trigger.DELETED if action == Action.DELETE else Trigger.APPLIED
