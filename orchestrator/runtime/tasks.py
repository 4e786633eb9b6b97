"""The Celery tasks, and the production `Runtime`. A task only tells a worker to check a stack."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from functools import cache, lru_cache
from random import SystemRandom
from typing import Any

from celery import shared_task
from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string

from orchestrator.cloud.client import Connection
from orchestrator.concurrency.cpu_limits import enforce_cpu_limits
from orchestrator.concurrency.work_pool import WorkPool
from orchestrator.engine.apply.orphans import delete_orphans
from orchestrator.engine.apply.runner import Runner
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.store import due_roots
from orchestrator.models import UnconfirmedCreate
from orchestrator.ops.tracing import tracing

from . import broadcast

STACKS_AT_ONCE = 8
CALLS_PER_LANE = 64
"""A lane is one resource type in one project, so a hung cloud or plug-in blocks only its own."""
JOBS_AT_ONCE = 4

turns = WorkPool("stack", at_once=STACKS_AT_ONCE)
background_jobs = WorkPool("job", at_once=JOBS_AT_ONCE, per_lane=JOBS_AT_ONCE, overdue=5)
"""Runs drift scans, orphan searches and retention, apart from the threads that run commands."""


@shared_task
def run_stack(root_id: str) -> None:
    turns.add(_take_turn, root_id, lane="new commands")


def queue_turn(root_id: str) -> None:
    turns.add(_take_turn, root_id, lane=runner().project_of(root_id))


def _take_turn(root_id: str) -> None:
    with tracing(stack_id=root_id):
        runner().run(root_id)


def tend_turns() -> None:
    """Renews this worker's leases, and resumes its paused turns that are due."""
    enforce_cpu_limits()
    _calls().tick()
    runner().keep_leases()
    for root_id in runner().paused_and_due():
        queue_turn(root_id)


def sweep() -> None:
    """Queue the stacks and orphan searches that are due.

    Every worker calls this on a timer, which makes up for lost wake-ups and dead workers.
    """
    background_jobs.tick()
    now = runtime().now()
    for root_id in due_roots(now):
        queue_turn(root_id)
    unconfirmed_creates = UnconfirmedCreate.objects.filter(due_at__lte=now)
    for project_id in unconfirmed_creates.values_list(
        "resource__root__project", flat=True
    ).distinct():
        background_jobs.add(_delete_orphans_of, project_id, lane=project_id)


def _delete_orphans_of(project_id: str) -> None:
    delete_orphans(runtime(), project_id)


def enqueue_stack(root_id: str, at: datetime | None) -> None:
    if at and at > timezone.now():
        run_stack.apply_async((root_id,), eta=at)
    else:
        run_stack.delay(root_id)


@cache
def _calls() -> WorkPool:
    """The pool for cloud calls.

    A call that lasts two timeouts counts as hung and frees its slot.
    """
    return WorkPool("call", per_lane=CALLS_PER_LANE, overdue=2 * settings.HEARTH_CALL_TIMEOUT)


@cache
def runtime() -> Runtime:
    return Runtime(
        now=timezone.now,
        random=SystemRandom(),
        pool=_calls(),
        connect=connector(timezone.now),
        wake=enqueue_stack,
        notify=broadcast.notify,
        limits=settings.HEARTH_LIMITS,
        public_url=settings.HEARTH_PUBLIC_URL,
        call_timeout=timedelta(seconds=settings.HEARTH_CALL_TIMEOUT),
    )


@cache
def runner() -> Runner:
    return Runner(runtime(), queue_turn)


def connector(now: Callable[[], datetime]) -> Callable[[str, Mapping[str, Any] | None], Connection]:
    """Return a function that opens cloud connections, and caches them since each costs a sign-in.

    `now` is the sandbox's clock.
    """

    @lru_cache(maxsize=256)
    def connection(project_id: str, cloud: str) -> Connection:
        from orchestrator.cloud.connection import SdkConnection  # noqa: PLC0415 - takes half a second to load

        if config := json.loads(cloud):
            return SdkConnection(config, settings.HEARTH_CALL_TIMEOUT, {})
        sandbox = import_string(settings.HEARTH_SANDBOX_TRANSPORT)(now)
        config = sandbox.cloud_config(project_id)
        plain = SdkConnection(config, settings.HEARTH_CALL_TIMEOUT, {sandbox.url: sandbox})
        wrapped: Connection = import_string(settings.HEARTH_SANDBOX_WRAPPER)(plain, project_id, now)
        return wrapped

    return lambda project_id, cloud: connection(project_id, json.dumps(cloud))
