"""What a type reports about an object."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from typing import Any

from ..differences import Difference


class Phase(Enum):
    BUSY = auto()
    READY = auto()
    SUSPENDED = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Seen:
    """The observed state of an object. A method returns None instead if the object is gone."""

    phase: Phase = Phase.READY
    id: str = ""
    detail: str = ""
    """What it is busy with, or why it failed."""
    attributes: Mapping[str, Any] | None = None
    """New attribute values, which are merged into the stored ones."""
    until: datetime | None = None
    awaits: str = ""
    """For a busy object with no cloud behind it: the engine observes it again at `until`, or
    when the resource with the row id `awaits` is signalled.
    """
    properties: Mapping[str, Any] | None = None
    """The values that the object has now, by property name, with references as ids.

    It holds only the properties that the cloud shows. None if the type reads none back.
    """
    differences: Sequence[Difference] = ()
    """For a drift scan, how it differs in anything but a property, such as being stopped."""


def adding(seen: Seen | None, **attributes: Any) -> Seen | None:
    return seen and replace(seen, attributes={**(seen.attributes or {}), **attributes})
