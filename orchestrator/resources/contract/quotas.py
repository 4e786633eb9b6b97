"""A project's quotas, and how much of them an object uses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from orchestrator.cloud.client import Cloud


@dataclass(frozen=True, eq=False)
class QuotaLimit:
    """One of a project's quotas, which the quota check compares with a plan's needs."""

    one: str
    many: str
    """What it counts, such as "server" and "servers"."""
    room: Callable[[Cloud], Mapping[str, float]]
    key: str
    """This quota's key in the mapping that `room` returns."""


Footprint = Mapping[QuotaLimit, int | None]
"""How much of each quota an object uses. An amount is None if it is not known yet."""
Find = Callable[[str, Any], Mapping[str, Any]]
"""Like `Cloud.find`, but empty for whatever is unknown or cannot be found."""
