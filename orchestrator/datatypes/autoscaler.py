"""What the autoscaler remembers about a group between evaluations. Times are Unix seconds."""

from msgspec import Struct


class LoadHistory(Struct, frozen=True, omit_defaults=True):
    """A summary of one metric's past, of a fixed size. `autoscaling/forecast.py` keeps it."""

    time: float
    load: float = 0
    """The last reading that was learned from."""
    level: float = 0
    """The load's recent average."""
    period_start: tuple[float, float] = (0, 0)
    """The time and the load at which the present period began."""
    moves: tuple[float, ...] = ()
    """How much the load changed in each recent period, oldest first. Empty if it never did."""
    typical_move: float = 0
    slope: float = 0
    """The change per second that led to the last reading."""
    spread: float = 0
    speed: float = 0
    noisy_seconds: float = 0
    """The mean distance from the level and the mean absolute slope, over so many noisy seconds."""
    expected: float = 0
    """The load to prepare for because of noise."""


class Recommendation(Struct, frozen=True, array_like=True):
    time: float
    size: int
    load: float | None = None
    """None if the size is only being held, and follows from no reading."""
    headroom: float = 0
    basis: str = ""
    """For a mean, how `load` was worked out, in words."""


class TargetMemory(Struct, frozen=True, omit_defaults=True):
    history: LoadHistory | None = None
    recent: tuple[Recommendation, ...] = ()
    """Those within `scale_in_after` that no later one has reached. The first is the largest."""


class SizingMemory(Struct, frozen=True, omit_defaults=True):
    time: float = 0
    size: int | None = None
    asked: int | None = None
    """The group's size, and the size that was chosen, at the last evaluation."""
    capped_at: float | None = None
    """When a target last needed more than the group's maximum."""
    targets: dict[str, TargetMemory] = {}


class Attempts(Struct, frozen=True, omit_defaults=True):
    """The autoscaler's last command of one kind, and how many in a row have not helped."""

    command: int = 0
    in_a_row: int = 0
    last_at: float = 0
    cause: str = ""
    """Why it failed, if it did."""
    members: tuple[str, ...] = ()
    size: int = 0
    """The members that it was to replace, or the size that it was to reach."""


class AutoscalerMemory(Struct, frozen=True, omit_defaults=True):
    sizing: SizingMemory = SizingMemory()
    down_since: dict[str, float] = {}
    """For each member that fails its health check, since when it has without a break."""
    resizes: Attempts = Attempts()
    replacements: Attempts = Attempts()
    explanation: str = ""
    """Why the group has its size, for its page."""
    healthy: tuple[str, ...] = ()
    """The members that passed their last health check."""
