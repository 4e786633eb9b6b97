"""What the cloud last said about an object. Its properties are in the row's `attributes`."""

from collections.abc import Sequence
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
    digest: str = ""
    """Tells values apart that are masked or shortened here."""

    def has_values_of(self, other: "Mismatch") -> bool:
        return (self.expected, self.actual, self.digest) == (
            other.expected,
            other.actual,
            other.digest,
        )


class Waiver(Struct, frozen=True, omit_defaults=True):
    """Someone's decision that a difference is no drift, so that no repair corrects it."""

    what: str
    by: str
    at: datetime
    difference: Mismatch | None = None
    """The difference that is accepted. None for a property that is ignored, whatever its value."""


class Observed(Struct, frozen=True, omit_defaults=True):
    status: CloudStatus
    since: datetime
    """When it was first seen so."""
    differences: tuple[Mismatch, ...] = ()
    summary: str = ""
    """The differences in a few words, such as "Stopped and resized"."""
    accepted: tuple[Waiver, ...] = ()
    """The other ways in which it differs."""

    @property
    def changed(self) -> tuple[str, ...]:
        """The properties that the summary does not name. An earlier release stored no `word`."""
        is_told = self.summary.lower().endswith(CHANGED)
        return tuple(it.what for it in self.differences if it.word == CHANGED and is_told)

    @property
    def phrase(self) -> str:
        return phrase(self.summary, self.changed)


def phrase(summary: str, changed: Sequence[str]) -> str:
    """What follows "found", such as "stopped and changed in metadata, name"."""
    return summary.lower() + (f" in {', '.join(changed)}" if changed else "")


def drift_in(observed: Observed | None) -> Observed | None:
    """Return the observation if it differs from the object's definition."""
    return observed if observed and observed.differences else None
