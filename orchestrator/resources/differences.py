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
    """Whether only a replacement can fix it."""


Drift = Mapping[str, Sequence[Difference] | None]
"""The differences of each object found, by id. None for an object that is still changing."""
Audit = Drift
"""The name under which released plug-ins import it for their `audit`."""

RUNNING = "running"
"""The word for an object that runs though its stack has suspended it."""
MISSING = Difference("existence", "present", "missing", "missing", is_fatal=True)


def broken(status: str, cause: str = "", expected: str = "working") -> Difference:
    actual = f"{status}: {cause}" if cause else status
    return Difference("status", expected, actual, "broken", is_fatal=True)
