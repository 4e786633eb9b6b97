"""The base class for types that have no cloud object but take time, such as delays."""

from abc import abstractmethod
from dataclasses import replace
from datetime import datetime, timedelta

from .base import Phase, ResourceType, Seen, Target
from .contract.protocols import Suspendable

LONGEST_WAIT = timedelta(days=36500)


class Waiter(ResourceType, Suspendable):
    """A type whose every action is a wait. `progress` computes its state from the target alone."""

    @abstractmethod
    def progress(self, target: Target) -> Seen: ...

    def create(self, target: Target) -> Seen:
        return replace(self.progress(target), id=target.row_id)

    def observe(self, target: Target) -> Seen | None:
        seen = self.progress(target)
        return None if target.action == "DELETE" and seen.phase is Phase.READY else seen

    update = delete = suspend = resume = observe


def later(start: datetime, seconds: float) -> datetime:
    return start + timedelta(seconds=min(seconds, LONGEST_WAIT.total_seconds()))
