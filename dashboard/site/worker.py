"""A Celery worker on threads, for `hearth serve` and `hearth worker` alike."""

import signal
from collections.abc import Callable
from datetime import datetime
from typing import Any

from orchestrator import tasks

from .celery import app
from .starting import condense_outages, spare_the_collector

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
            worker.timer.call_after(max(delay, 0), worker.errands.add, (tasks.run_stack, root_id))

    def leave(*_: object) -> None:
        for ending in _ENDINGS:
            signal.signal(ending, signal.SIG_IGN)
        runtime.stopping.set()
        raise SystemExit

    runtime = tasks.runtime()
    runtime.wake = wake
    worker: Any = app.WorkController(
        pool_cls="threads",
        concurrency=tasks.STACKS_AT_ONCE,
        use_eventloop=False,  # its timers would stop while the broker is away
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    condense_outages()  # only now, since Celery has just set Django's logging up again
    for ending in _ENDINGS:
        signal.signal(ending, leave)
    spare_the_collector()
    ready()
    worker.start()
