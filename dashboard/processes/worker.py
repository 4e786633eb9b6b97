"""A Celery worker on threads, for `hearth serve` and `hearth worker` alike."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

from dashboard.site.celery import app
from orchestrator.models.connections import releasing
from orchestrator.ops.outages import DATABASE_OUTAGE
from orchestrator.runtime import tasks

from .startup import condense_outages, spare_the_collector

CHORE_SECONDS = 2
"""How long a stop waits for drift scans. One that is cut short is repeated."""
DRAIN_POLL_SECONDS = 0.05

_ENDINGS = (signal.SIGTERM, signal.SIGINT)


def work(
    *,
    hand_back: Callable[[str, datetime | None], None] = lambda root_id, at: None,
    ready: Callable[[], None] = lambda: None,
) -> None:
    """Until a signal. Then each stack is let go once its cloud calls are back, and handed back."""

    def wake(root_id: str, at: datetime | None) -> None:
        """A stack's next turn stays here, where its graph is, unless another worker is sooner."""
        if runtime.stopping.is_set():
            hand_back(root_id, at)
        else:
            delay = (at - runtime.now()).total_seconds() if at else 0
            worker.timer.call_after(max(delay, 0), tasks.queue_turn, (root_id,))

    def leave(*_: object) -> None:
        for ending in _ENDINGS:
            signal.signal(ending, signal.SIG_IGN)
        runtime.stopping.set()
        raise SystemExit

    runtime = tasks.runtime()
    runtime.wake = wake
    worker: Any = app.WorkController(
        pool_cls="threads",
        concurrency=1,  # a task only queues its stack
        use_eventloop=False,  # its timers would stop while the broker is away
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    condense_outages()
    for ending in _ENDINGS:
        signal.signal(ending, leave)
    spare_the_collector()
    ready()
    worker.start()
    _drain()


def _drain() -> None:
    """Calls that hang are given up on before a lease is over, and their threads end with us."""
    began, longest = time.monotonic(), tasks.runtime().lease.total_seconds()
    while (waited := time.monotonic() - began) < longest:
        has_turns = tasks.runner().holds_leases or not tasks.turns.is_idle
        if not has_turns and (tasks.chores.is_idle or waited > CHORE_SECONDS):
            return
        with suppress(*DATABASE_OUTAGE):
            releasing(tasks.tend_turns)
        time.sleep(DRAIN_POLL_SECONDS)
