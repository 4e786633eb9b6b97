"""Builds the `Runtime` that has the real clock, threads and clouds."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from random import SystemRandom
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string

from orchestrator.cloud.budget import Budget
from orchestrator.cloud.client import Connection
from orchestrator.concurrency.work_pool import WorkPool
from orchestrator.engine.runtime import Runtime

from . import broadcast, tasks

CALLS_PER_LANE = 64
"""A lane is one resource type in one project, so a hung cloud or plug-in blocks only its own."""

Wake = Callable[[str, datetime | None], None]
Notify = Callable[[str, str], None]


def build_runtime(
    *,
    wake: Wake = tasks.enqueue_stack,
    notify: Notify = broadcast.notify,
    pool: WorkPool | None = None,
) -> Runtime:
    return Runtime(
        now=timezone.now,
        random=SystemRandom(),
        pool=pool or call_pool(),
        connect=connector(timezone.now),
        wake=wake,
        notify=notify,
        limits=settings.HEARTH_LIMITS,
        public_url=settings.HEARTH_PUBLIC_URL,
        call_timeout=timedelta(seconds=settings.HEARTH_CALL_TIMEOUT),
        scale_interval=timedelta(seconds=settings.HEARTH_SCALE_SECONDS),
        budget=Budget(settings.HEARTH_CLOUD_READS_PER_SECOND),
    )


def call_pool() -> WorkPool:
    """Make the pool for cloud calls. A call that lasts two timeouts is hung, and frees its slot."""
    return WorkPool("call", per_lane=CALLS_PER_LANE, overdue=2 * settings.HEARTH_CALL_TIMEOUT)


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
