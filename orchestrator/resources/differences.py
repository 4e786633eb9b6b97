"""Drift: how an object in the cloud differs from its stack's definition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Difference:
    what: str
    expected: str
    actual: str
    word: str
    """What has become of the object, such as "stopped"."""
    is_fatal: bool = False
    """Whether the object is of no use as it is, so that a repair replaces it."""
    is_repairable: bool = True
    """False if no update could correct it without loss. A repair then leaves it."""
    is_secret: bool = False
    """Whether the values must stay hidden, even if the template hides neither."""


Drift = Mapping[str, Sequence[Difference] | None]
"""The differences of each object found, by id. None for an object that is still changing."""
Audit = Drift
"""The name under which released plug-ins import it for their `audit`."""

RUNNING = "running"
"""The word for an object that runs though its stack has suspended it."""
NOT_IN_CLOUD = "not in the cloud"
"""In `why_unwatched`, marks a property that only tells Hearth what to do, and so cannot drift."""
UNREAD = "unread"
STATUS = "status"
MISSING = Difference("existence", "present", "missing", "missing", is_fatal=True)


def unread(what: str) -> Difference:
    """Stands for whatever is on record about something that could not be read this time."""
    return Difference(what, "", "", UNREAD)


def broken(status: str, cause: str = "", expected: str = "working") -> Difference:
    actual = f"{status}: {cause}" if cause else status
    return Difference(STATUS, expected, actual, "broken", is_fatal=True)
