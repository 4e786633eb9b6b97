"""Wakes and rings by way of Redis. Nothing waits for it, and nothing fails with it."""

import asyncio
import logging
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from datetime import datetime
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

PATIENCE_SECONDS = 2
"""For the layer, whose calls take turns: each page would wait out the timeouts of all others."""

_OUTAGE = (RedisError, OperationalError)
_LISTENERS = ("celery.worker.consumer.consumer", "channels_redis.pubsub")


def check_reachable() -> None:
    timeouts = dict.fromkeys(("socket_connect_timeout", "socket_timeout"), CONNECT_SECONDS)
    try:
        with Redis.from_url(settings.HEARTH_REDIS_URL, **timeouts) as client:
            client.ping()
    except (RedisError, TypeError, ValueError) as error:  # the last two: options in the URL
        cause = outages.first_line(error).rstrip(".")
        raise ImproperlyConfigured(f"Cannot use Redis: {cause}. Check HEARTH_REDIS_URL.") from None


def condense_outages() -> None:
    for name in _LISTENERS:
        logging.getLogger(name).addFilter(_condense)


class Courier:
    """Sends from a thread of its own, so that a silent Redis holds up no request or commit."""

    def __init__(self) -> None:
        self._queue = WorkPool("courier", at_once=1)
        self._loop = asyncio.new_event_loop()  # the layer connects once for each loop

    def wake(self, root_id: str, at: datetime | None) -> None:
        self._queue.add(self._wake, root_id, at)

    def notify(self, root_id: str, project_id: str) -> None:
        self._queue.add(self._notify, root_id, project_id)

    def _wake(self, root_id: str, at: datetime | None) -> None:
        with _dispensable():
            tasks.send_wake(root_id, at)

    def _notify(self, root_id: str, project_id: str) -> None:
        self._loop.run_until_complete(broadcast.notify_async(root_id, project_id))


class Layer(RedisPubSubChannelLayer):  # type: ignore[misc]
    """Lets a websocket open and stay open while Redis is down. Its feed joins again and again."""

    async def new_channel(self, prefix: str = "specific.") -> str:
        channel = f"{prefix}{uuid4().hex}"
        self._get_layer().channels[channel] = asyncio.Queue()  # it hears only through its groups
        return channel

    async def group_add(self, group: str, channel: str) -> None:
        await _briefly(self._get_layer().group_add(group, channel))

    async def group_discard(self, group: str, channel: str) -> None:
        await _briefly(self._get_layer().group_discard(group, channel))

    async def group_send(self, group: str, message: object) -> None:
        await _briefly(self._get_layer().group_send(group, message))


async def _briefly(call: Awaitable[None]) -> None:
    with _dispensable():
        try:
            await asyncio.wait_for(call, PATIENCE_SECONDS)
        except TimeoutError:
            raise RedisError(f"No answer in {PATIENCE_SECONDS} s") from None


@contextmanager
def _dispensable() -> Iterator[None]:
    try:
        yield
    except _OUTAGE as error:
        _report(error)


def _condense(record: logging.LogRecord) -> bool:
    """These log each attempt to connect again, most with a traceback."""
    for error in (*(record.exc_info or ()), *(record.args or ())):
        if isinstance(error, _OUTAGE):
            _report(error)
            return False
    return True


def _report(error: Exception) -> None:
    outages.log_sparingly("Redis is not answering. Work goes on, a little less promptly.", error)
