"""Runs a Celery worker on threads. Both `hearth serve` and `hearth worker` use it."""

import logging
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from threading import Lock, Thread
from typing import Any

from celery.worker.consumer import consumer

from dashboard.site.celery import SWEEP_SECONDS, app
from orchestrator.models.connections import releasing
from orchestrator.ops.outages import DATABASE_OUTAGE
from orchestrator.runtime.production import Notify, Wake, build_runtime, call_pool
from orchestrator.runtime.scheduler import Scheduler

from .startup import condense_outages, tune_garbage_collector
from .worker_locks import register_worker

logger = logging.getLogger(__name__)

JOB_GRACE_SECONDS = 2
"""How long shutdown waits for background jobs, such as drift scans. They run again later."""
DRAIN_POLL_SECONDS = 0.05

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


def work(
    *,
    notify: Notify,
    requeue: Wake = lambda root_id, at: None,
    ready: Callable[[], None] = lambda: None,
) -> None:
    """Runs stacks until SIGTERM or SIGINT.

    On shutdown, each stack is released once its cloud calls have returned. Every stack whose next
    turn was to be here is then passed to `requeue`, so that another worker can continue it.
    """
    next_turns: dict[str, datetime | None] = {}
    scheduling = Lock()

    def schedule(root_id: str, at: datetime | None) -> None:
        """Schedules the stack's next turn on this worker, which has its graph in memory."""
        with scheduling:
            next_turns[root_id] = at
        if not runtime.stopping.is_set():
            delay = (at - runtime.now()).total_seconds() if at else 0
            worker.timer.call_after(max(delay, 0), queue_turn, (root_id, at))

    def queue_turn(root_id: str, at: datetime | None) -> None:
        with scheduling:
            if root_id in next_turns and next_turns[root_id] == at:
                del next_turns[root_id]
        scheduler.queue_turn(root_id)

    def stop(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        runtime.stopping.set()
        raise SystemExit

    runtime = build_runtime(wake=schedule, notify=notify, pool=(calls := call_pool()))
    runtime.worker_id = register_worker()
    app.scheduler = scheduler = Scheduler(runtime, calls)
    worker: Any = app.WorkController(
        pool_cls="threads",
        concurrency=1,  # a task only queues its stack
        use_eventloop=False,  # the event loop's timers stop while the broker is down
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    condense_outages()
    logging.getLogger(consumer.__name__).addFilter(_is_not_about_an_old_message)
    for number in _STOP_SIGNALS:
        signal.signal(number, stop)
    tune_garbage_collector()
    ready()
    Thread(target=_tend_turns, args=(scheduler,), name="leases", daemon=True).start()
    worker.start()
    _drain(scheduler)
    for root_id, at in next_turns.copy().items():  # only now, or this worker might receive them
        requeue(root_id, at)


def _is_not_about_an_old_message(record: logging.LogRecord) -> bool:
    """An upgrade may leave tasks that Celery no longer knows. The sweep finds their stacks."""
    return record.msg is not consumer.UNKNOWN_TASK_ERROR  # type: ignore[attr-defined]


def _tend_turns(scheduler: Scheduler) -> None:
    """Runs on a thread of its own, so that a slow sweep cannot cost the worker its leases."""
    while not scheduler.runtime.stopping.wait(SWEEP_SECONDS):
        try:
            releasing(scheduler.tend_turns)
        except Exception:
            logger.exception("Leases could not be renewed.")


def _drain(scheduler: Scheduler) -> None:
    """Waits for work in flight, but only until the engine must have given up on a hung call."""
    began, longest = time.monotonic(), scheduler.runtime.call_timeout.total_seconds() * 1.4
    while (waited := time.monotonic() - began) < longest:
        has_turns = scheduler.runner.holds_leases or not scheduler.turns.is_idle
        if not has_turns and (scheduler.jobs.is_idle or waited > JOB_GRACE_SECONDS):
            return
        with suppress(*DATABASE_OUTAGE):
            releasing(scheduler.tend_turns)
        time.sleep(DRAIN_POLL_SECONDS)
