"""The engine's outside dependencies, such as the clock, which a simulation can replace."""

from collections.abc import Callable, Collection, Hashable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random
from threading import Event
from typing import Any, Protocol
from uuid import UUID

from orchestrator.cloud.budget import Budget
from orchestrator.cloud.client import Connection
from orchestrator.cloud.listings import Listings
from orchestrator.language.limits import Limits


class Pool(Protocol):
    def submit(self, work: Callable[[], Any], lane: Hashable, /) -> Future[Any]:
        """Run `work` on a thread. A call that waits or hangs delays only its own lane."""

    def wait(self, futures: Collection[Future[Any]], seconds: float) -> None:
        """Return once one is done, or the time is up."""

    def abandon(self, future: Future[Any]) -> None: ...


@dataclass(eq=False)
class Runtime:
    now: Callable[[], datetime]
    random: Random
    pool: Pool
    connect: Callable[[str, Mapping[str, Any] | None], Connection]
    """Returns a connection, given a project's id and its clouds.yaml entry."""
    wake: Callable[[str, datetime | None], None]
    """Asks a worker to run a root stack, now or later. The message may be lost or doubled."""
    notify: Callable[[str, str], None]
    """Tells pages that a root stack has changed, given its id and its project's. It may be lost."""
    limits: Limits
    public_url: str
    call_timeout: timedelta
    scale_interval: timedelta
    """The time between two evaluations of a group, and between two checks of a canary."""
    budget: Budget
    listings: Listings = field(default_factory=Listings)
    worker_id: str = ""
    """Names this process in the leases that it holds, if it is a worker."""
    stopping: Event = field(default_factory=Event)
    assumes: Callable[[str], bool] = lambda what: False
    """Whether to pretend that something of Hearth's own exists, as a rehearsal does."""

    def new_id(self) -> str:
        return str(UUID(int=self.random.getrandbits(128), version=4))
