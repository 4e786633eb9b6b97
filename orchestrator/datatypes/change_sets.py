"""An update's plan as it is stored. It holds no property values, and so no secrets."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from .observed import Observed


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
    found_working: tuple[str, ...] = ()
    """The failed rows that the plan keeps, since their objects were seen to work."""
    altered: tuple[str, ...] = ()
    """The rows whose attributes the plan took as unknown, since a link to them changes."""
    news: dict[str, tuple[Observed | None, Observed]] = {}
    """By row id, what was on record and what the plan saw, for the members of a shrinking group."""
