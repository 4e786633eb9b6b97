"""Sends tasks and notifications through Redis. A Redis outage blocks and fails nothing."""

import asyncio
import logging
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from uuid import uuid4

from channels_redis.pubsub import RedisPubSubChannelLayer
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from dashboard.site.cluster import CONNECT_SECONDS
from orchestrator.concurrency.work_pool import WorkPool
from orchestrator.ops import outages
from orchestrator.runtime import broadcast, tasks

LAYER_TIMEOUT_SECONDS = 2
"""The channel layer makes one call to Redis at a time. Without this limit on the whole wait, each
page would also wait for the timeouts of all the pages before it."""
RETRY_SECONDS = 1
FLUSH_SECONDS = 2

_OUTAGE = (RedisError, OperationalError)
_RECONNECTING_LOGGERS = ("celery.worker.consumer.consumer", "channels_redis.pubsub")


def check_reachable() -> None:
    timeouts = dict.fromkeys(("socket_connect_timeout", "socket_timeout"), CONNECT_SECONDS)
    try:
        with Redis.from_url(settings.HEARTH_REDIS_URL, **timeouts) as client:
            client.ping()
    except (RedisError, TypeError, ValueError) as error:  # the last two: a bad URL option
        cause = outages.first_line(error).rstrip(".")
        raise ImproperlyConfigured(f"Cannot use Redis: {cause}. Check HEARTH_REDIS_URL.") from None


def condense_outages() -> None:
    for name in _RECONNECTING_LOGGERS:
        logging.getLogger(name).addFilter(_condense)


class Publisher:
    """Sends from its own thread, so that an unresponsive Redis delays no request or commit."""

    def __init__(self) -> None:
        self._queue = WorkPool("publisher", at_once=1)
        self._loop = asyncio.new_event_loop()  # the layer connects once for each loop

    def schedule(self, root_id: str, at: datetime | None) -> None:
        self._queue.add(self._schedule, root_id, at)

    def notify(self, root_id: str, project_id: str) -> None:
        self._queue.add(self._notify, root_id, project_id)

    def flush(self) -> None:
        """Waits briefly for what is queued, which would be lost when the process ends."""
        self._queue.wait([self._queue.submit(lambda: None)], FLUSH_SECONDS)

    def _schedule(self, root_id: str, at: datetime | None) -> None:
        with _tolerate_outage():
            tasks.enqueue_stack(root_id, at)

    def _notify(self, root_id: str, project_id: str) -> None:
        self._loop.run_until_complete(broadcast.notify_async(root_id, project_id))


class Layer:
    """Wraps channels_redis's pub/sub layer, so that websockets stay open while Redis is down.

    A call that fails is logged and dropped. Callers repeat `group_add`, and also poll.
    """

    extensions = ["groups", "flush"]

    def __init__(self, **config: Any) -> None:
        self._redis = RedisPubSubChannelLayer(**config)

    async def new_channel(self, prefix: str = "specific.") -> str:
        """Only makes up a name. The channel is opened by the first `receive`."""
        return f"{prefix}{uuid4().hex}"

    async def receive(self, channel: str) -> Any:
        while True:
            with _tolerate_outage():
                return await self._redis.receive(channel)
            await asyncio.sleep(RETRY_SECONDS)

    async def group_add(self, group: str, channel: str) -> None:
        """Create the task that calls `receive` first: only an open channel can join a group."""
        await asyncio.sleep(0)  # lets that task start
        await _try_briefly(self._redis.group_add(group, channel))

    async def group_discard(self, group: str, channel: str) -> None:
        await _try_briefly(self._redis.group_discard(group, channel))

    async def group_send(self, group: str, message: object) -> None:
        await _try_briefly(self._redis.group_send(group, message))

    async def flush(self) -> None:
        await self._redis.flush()


async def _try_briefly(call: Awaitable[None]) -> None:
    with _tolerate_outage():
        try:
            await asyncio.wait_for(call, LAYER_TIMEOUT_SECONDS)
        except TimeoutError:
            raise RedisError(f"No answer in {LAYER_TIMEOUT_SECONDS} s") from None


@contextmanager
def _tolerate_outage() -> Iterator[None]:
    try:
        yield
    except _OUTAGE as error:
        _report(error)


def _condense(record: logging.LogRecord) -> bool:
    """Logs an occasional line, instead of a traceback for each attempt to reconnect."""
    for error in (*(record.exc_info or ()), *(record.args or ())):
        if isinstance(error, _OUTAGE):
            _report(error)
            return False
    return True


def _report(error: Exception) -> None:
    outages.log_sparingly("Redis is not answering. Work goes on, a little less promptly.", error)
