"""A group's size, and the times of a resource's wait."""

from datetime import datetime

from msgspec import Struct


class Sizing(Struct, frozen=True, omit_defaults=True):
    min: int
    size: int
    max: int
    cooldown: float
    configured: int = 0
    """The size that the template gave, before any scaling."""
    capped_at: datetime | None = None
    """When the last signal came, if it asked for more than `max`."""
    unscheduled: int | None = None
    """While a schedule holds it at another size, the size to return to."""


class Wait(Struct, frozen=True):
    since: datetime
    retry_at: datetime | None
    until: datetime | None
