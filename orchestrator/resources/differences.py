"""How an object in the cloud differs from what its stack made of it."""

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
    """Whether only a replacement can mend it."""


Audit = Mapping[str, Sequence[Difference] | None]
"""By the id of each object that a listing holds. None for one that is in mid-change."""

MISSING = Difference("existence", "present", "missing", "missing", is_fatal=True)


def broken(status: str, cause: str = "", expected: str = "working") -> Difference:
    actual = f"{status}: {cause}" if cause else status
    return Difference("status", expected, actual, "broken", is_fatal=True)
