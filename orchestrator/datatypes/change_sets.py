"""A change set's parts: its plan, its terms and its approval. None holds a secret."""

from datetime import datetime
from enum import IntEnum, StrEnum, auto
from typing import Annotated, Any

from msgspec import Meta, Struct

from .observed import Observed

LONGEST_COMMIT_MESSAGE = 500


class Approval(IntEnum):
    """Which changes need a second person. Each level includes the one before."""

    NONE = 0
    DESTRUCTIVE = 1
    ALL = 2

    @property
    def label(self) -> str:
        return ("Nothing", "Destructive changes", "Every change")[self]


class Intent(StrEnum):
    """What a change set asks for."""

    CREATE = auto()
    UPDATE = auto()
    DELETE = auto()
    ABANDON = auto()
    SUSPEND = auto()
    RESUME = auto()
    UNPROTECT = auto()
    RELAX_APPROVAL = auto()
    DELETE_SNAPSHOT = auto()


class Review(StrEnum):
    """How far a change set has come."""

    PROPOSED = auto()
    """It has not been submitted for approval, or needs none."""
    PENDING = auto()
    APPROVED = auto()
    REJECTED = auto()
    STALE = auto()
    APPLIED = auto()


OPEN = (Review.PROPOSED, Review.PENDING, Review.APPROVED)


class Commit(Struct, frozen=True, forbid_unknown_fields=True):
    """Where in git a revision's files come from, as the client reported it."""

    id: Annotated[str, Meta(pattern=r"\A([0-9a-f]{4,64})?\Z")] = ""
    message: Annotated[str, Meta(max_length=LONGEST_COMMIT_MESSAGE)] = ""
    is_dirty: bool = False
    """Whether any of the files differs from the commit, or is not in it."""


class Terms(Struct, frozen=True, omit_defaults=True):
    """What a request gave beside its source and the options that shape its plan."""

    timeout_minutes: int | None = None
    tags: tuple[str, ...] | None = None
    """None keeps the stack's timeout or tags."""
    resource_id: str = ""
    """The resource to unprotect, or the one that holds the nested stack to delete."""
    stack_id: str = ""
    """The id that a new stack was planned with."""
    approval: Approval = Approval.NONE
    """The level to relax to."""
    snapshot: str = ""
    """The id of the snapshot to delete."""
    commit: Commit | None = None
    is_empty: bool = False
    """The plan changes nothing, so applying it only closes it."""


class Verb(StrEnum):
    ADD = "add"
    KEEP = "keep"
    CHANGE = "change"
    REPLACE = "replace"
    DELETE = "delete"


class Step(Struct, frozen=True, omit_defaults=True):
    verb: Verb
    path: str
    because: str = ""
    certain: bool = True
    """False if it depends on a value that is known only once the update runs."""
    erases: bool = False
    copies: int = 1
    resource_id: str = ""
    is_rollout: bool = False
    """If so, `path` has "*" for a member's name, and the step covers any member of the group."""
    former_path: str = ""
    """For a rollout's step that also renames the resource, its path until then."""


class StoredPlan(Struct, frozen=True, omit_defaults=True):
    steps: tuple[Step, ...] = ()
    horizon: datetime | None = None
    """If other work was running: the start of the newest action that the plan saw.

    That work may go on until the update supersedes it, and no step can list what it does.
    """
    at_horizon: tuple[str, ...] = ()
    """The rows whose action started at `horizon`. Others may yet start at the same instant."""
    last_position: int | None = None
    """The highest position of any row. A member with a higher one was added after the plan."""
    removals: dict[str, list[str]] = {}
    """By the id of each group's row, the members that its removal policies name."""
    retained: tuple[str, ...] = ()
    """The rows that newly get `deletion_policy: Retain`."""
    backed_up: tuple[str, ...] = ()
    """The rows that newly get `deletion_policy: Snapshot`."""
    restrictions: dict[str, bool] = {}
    """By row id, whether `delete` joins or leaves its restricted actions."""
    takeovers: dict[str, dict[str, Any]] = {}
    """By the id of each row that stops being external, the properties to apply.

    Each has the value that the cloud showed, which is masked where the template's is secret.
    """
    found_working: tuple[str, ...] = ()
    """The failed rows that the plan keeps, since their objects were seen to work."""
    altered: tuple[str, ...] = ()
    """The rows whose attributes the plan took as unknown, since a link to them changes."""
    news: dict[str, tuple[Observed | None, Observed]] = {}
    """By row id, what was on record and what the plan saw, for the members of a shrinking group."""
