"""Websockets that keep pages current. A notification has no data: it triggers a fresh read."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlsplit

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest

from orchestrator.api.identity.errors import Unavailable
from orchestrator.concurrency.work_pool import WorkPool
from orchestrator.models import Project
from orchestrator.models.consistent_reads import snapshot
from orchestrator.ops import outages
from orchestrator.runtime import broadcast

from . import feed, subscriptions

T = TypeVar("T")

BATCH_SECONDS = 0.1
POLL_SECONDS = 4.0
"""The longest delay after a lost notification. It also keeps a page from timing out."""
ACCESS_ENDED = 4403
HEARTBEAT = "{}"
LONGEST_PIECE = 256 * 1024
"""Daphne refuses to send a message of more than 1 MiB."""
READS_AT_ONCE = 6
"""Reads that are waiting for Keystone to confirm a user's roles do not count."""

_readers = WorkPool("feed", at_once=READS_AT_ONCE)
_reads_under_way: dict[Hashable, asyncio.Future[Any]] = {}


class Feed(AsyncWebsocketConsumer, ABC):  # type: ignore[misc]
    channel_layer_alias = "none"  # it uses a shared `Subscription` instead
    _notifications = 0

    @abstractmethod
    def group(self) -> str: ...

    @abstractmethod
    def project_filter(self) -> dict[str, Any]:
        """Filter arguments that select the project of the stack or list being watched."""

    @abstractmethod
    async def read_changes(self) -> str | None: ...

    async def connect(self) -> None:
        self.id: str = self.scope["url_route"]["kwargs"]["id"]
        self._notified = asyncio.Event()
        self._pump: asyncio.Task[None] | None = None
        if not self._is_same_origin():
            await self.close()
            return
        await self.accept()  # a browser is told no reason for a refused handshake
        self._pump = asyncio.create_task(self._send_changes())

    async def disconnect(self, code: int) -> None:
        if self._pump:
            self._pump.cancel()
            with suppress(asyncio.CancelledError):
                await self._pump

    async def _send_changes(self) -> None:
        code = None
        try:
            async with subscriptions.listening(self.group(), self._notified) as subscription:
                while await _read(self._may_watch):
                    await subscription.join()
                    await self._send_for_a_while(subscription)
            code = ACCESS_ENDED
        except Unavailable:
            pass  # the page connects again
        except outages.DATABASE_OUTAGE as error:
            outages.report(error)
        finally:
            await self.close(code)

    async def _send_for_a_while(self, subscription: subscriptions.Subscription) -> None:
        clock = asyncio.get_running_loop().time
        next_check = clock() + POLL_SECONDS
        while clock() < next_check:
            self._notified.clear()
            self._notifications = subscription.notifications
            await self._send_line(await self.read_changes() or HEARTBEAT)
            await asyncio.sleep(BATCH_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout_at(next_check):
                    await self._notified.wait()

    async def _read_together(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """Share one read among pages that need the same data, if it began after the last
        notification.
        """
        if (key := (function, arguments, self._notifications)) not in _reads_under_way:
            read = _reads_under_way[key] = asyncio.ensure_future(_read(function, *arguments))
            read.add_done_callback(lambda _: _reads_under_way.pop(key))
        result: T = await asyncio.shield(_reads_under_way[key])
        return result

    async def _send_line(self, text: str) -> None:
        """Send the text, split over as many messages as needed, and end it with a newline."""
        line = f"{text}\n"
        for start in range(0, len(line), LONGEST_PIECE):
            await self.send(line[start : start + LONGEST_PIECE])

    def _is_same_origin(self) -> bool:
        """Check the Origin header with its port, which Channels ignores.

        Browsers send cookies to every port of a host.
        """
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        public = urlsplit(settings.HEARTH_PUBLIC_URL)
        hosts, schemes = (public.netloc, headers.get(b"host")), (public.scheme, "https")
        scheme, _, host = headers.get(b"origin", "").partition("://")
        return scheme in schemes and host in hosts

    def _may_watch(self) -> bool:
        """Whether the user still has access. Rereads the session, so signing out ends the feed."""
        request, key = HttpRequest(), self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
        return (
            Project.objects.readable_by(get_user(request)).filter(**self.project_filter()).exists()
        )


class StackFeed(Feed):
    """Sends what changed after the number in `?since=`, or starts with a snapshot."""

    async def connect(self) -> None:
        self._since: int | None = None
        with suppress(KeyError, ValueError):
            self._since = max(0, int(parse_qs(self.scope["query_string"])[b"since"][0]))
        await super().connect()

    def group(self) -> str:
        return broadcast.stack_group(self.id)

    def project_filter(self) -> dict[str, Any]:
        return {"stacks__control": self.id}

    async def read_changes(self) -> str | None:
        since, until = self._since, await self._read_together(feed.sequence, self.id)
        if since == until:
            return None
        if since is not None and since > until:  # the database was restored from a backup
            since = None
        self._since = until
        return await self._read_together(_as_json, feed.changes, self.id, since, until)


class StackListFeed(Feed):
    _last_sent = ""

    def group(self) -> str:
        return broadcast.project_group(self.id)

    def project_filter(self) -> dict[str, Any]:
        return {"id": self.id}

    async def read_changes(self) -> str | None:
        before = self._last_sent
        self._last_sent = await self._read_together(_as_json, feed.stack_list, self.id)
        return None if self._last_sent == before else self._last_sent


def _as_json(function: Callable[..., object], *arguments: Any) -> str:
    return json.dumps(function(*arguments))


async def _read(function: Callable[..., T], *arguments: Any) -> T:
    read = _readers.submit(partial(snapshot()(function), *arguments))
    result: T = await asyncio.wrap_future(read)
    return result
