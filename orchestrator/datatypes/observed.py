"""What the cloud last said about an object. Its properties are in the row's `attributes`."""

from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct

CHANGED = "changed"


class CloudStatus(StrEnum):
    ABSENT = auto()
    BUILDING = auto()
    RUNNING = auto()
    STOPPED = auto()
    ERROR = auto()

    @property
    def is_broken(self) -> bool:
        return self in (CloudStatus.ABSENT, CloudStatus.ERROR)


class Mismatch(Struct, frozen=True, omit_defaults=True):
    """One way in which an object differs from its definition, with any secret masked."""

    what: str
    expected: str
    actual: str
    """A list or a map has a line for each entry."""
    is_repairable: bool = True
    word: str = CHANGED
    """What has become of the object, such as "stopped"."""


class Observed(Struct, frozen=True, omit_defaults=True):
    status: CloudStatus
    since: datetime
    """When it was first seen so."""
    differences: tuple[Mismatch, ...] = ()
    summary: str = ""
    """The differences in a few words, such as "Stopped and resized"."""


def drift_in(observed: Observed | None) -> Observed | None:
    """Return the observation if it differs from the object's definition."""
    return observed if observed and observed.differences else None
