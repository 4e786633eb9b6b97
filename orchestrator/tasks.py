"""The Celery tasks, and the runtime that they run the engine on. A task only says "look"."""

import json
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from datetime import datetime, timedelta
from functools import cache, lru_cache, partial
from random import SystemRandom
from typing import Any

from celery import shared_task
from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string

from . import doorbell
from .cloud.client import Connection
from .engine.loop import CALLS_AT_ONCE
from .engine.runner import Runner
from .engine.runtime import Runtime, ThreadPool
from .engine.store import due_roots
from .engine.strays import audit_doubts
from .models import Doubt
from .models.connections import releasing
from .tracing import tracing

STACKS_AT_ONCE = 8
CLOUD_THREADS = STACKS_AT_ONCE * CALLS_AT_ONCE
"""So that stacks on a cloud that hangs leave threads for the others."""


@shared_task
def run_stack(root_id: str) -> None:
    with tracing(stack_id=root_id):
        runner().run(root_id)


@shared_task
def remove_strays() -> None:
    audit_doubts(runtime())


def sweep(start: Callable[..., None]) -> None:
    """Makes up for lost wake-ups and dead workers. Every worker does this on a timer."""
    runner().keep_leases()
    now = runtime().now()
    for root_id in due_roots(now):
        start(run_stack, root_id)
    if Doubt.objects.filter(due_at__lte=now).exists():
        start(remove_strays)


def send_wake(root_id: str, at: datetime | None) -> None:
    if at and at > timezone.now():
        run_stack.apply_async((root_id,), eta=at)
    else:
        run_stack.delay(root_id)


class _CloudThreads(ThreadPool):
    def submit(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(releasing, partial(work, *args, **kwargs))


@cache
def runtime() -> Runtime:
    return Runtime(
        now=timezone.now,
        random=SystemRandom(),
        pool=_CloudThreads(CLOUD_THREADS, "cloud"),
        connect=connector(timezone.now),
        wake=send_wake,
        ring=doorbell.ring,
        limits=settings.HEARTH_LIMITS,
        public_url=settings.HEARTH_PUBLIC_URL,
        call_timeout=timedelta(seconds=settings.HEARTH_CALL_TIMEOUT),
    )


@cache
def runner() -> Runner:
    return Runner(runtime())


def connector(now: Callable[[], datetime]) -> Callable[[str, Mapping[str, Any] | None], Connection]:
    """Connections are kept, since each costs a sign-in. `now` is the sandbox's clock."""

    @lru_cache(maxsize=256)
    def connection(project_id: str, cloud: str) -> Connection:
        from .cloud.connection import SdkConnection  # noqa: PLC0415 - takes half a second to load

        if config := json.loads(cloud):
            return SdkConnection(config, settings.HEARTH_CALL_TIMEOUT, {})
        sandbox = import_string(settings.HEARTH_SANDBOX_TRANSPORT)(now)
        config = sandbox.cloud_config(project_id)
        plain = SdkConnection(config, settings.HEARTH_CALL_TIMEOUT, {sandbox.url: sandbox})
        wrapped: Connection = import_string(settings.HEARTH_SANDBOX_WRAPPER)(plain, project_id, now)
        return wrapped

    return lambda project_id, cloud: connection(project_id, json.dumps(cloud))
