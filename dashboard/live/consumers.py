"""Websockets that keep pages current. A notification has no data: it triggers a fresh read."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial
from importlib import import_module
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlsplit

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest

from orchestrator.api.identity.errors import Unavailable
from orchestrator.concurrency.work_pool import WorkPool
from orchestrator.models import Project
from orchestrator.ops import outages
from orchestrator.ops.consistent_reads import snapshot
from orchestrator.runtime import broadcast

from . import feed, regions, subscriptions

T = TypeVar("T")

POLL_SECONDS = 4.0
"""The longest delay after a lost notification. It also keeps a page from timing out."""
ACCESS_ENDED = 4403
HEARTBEAT = "{}"
LONGEST_PIECE = 256 * 1024
"""Daphne refuses to send a message of more than 1 MiB."""
MOST_PROJECTS_FOLLOWED = 50
"""An overview learns of changes in further projects by polling."""
READS_AT_ONCE = 6
"""Reads that are waiting for Keystone to confirm a user's roles do not count."""

_readers = WorkPool("feed", at_once=READS_AT_ONCE)
_reads_under_way: dict[Hashable, asyncio.Future[Any]] = {}


class Feed(AsyncWebsocketConsumer, ABC):  # type: ignore[misc]
    channel_layer_alias = "none"  # it uses a shared `Subscription` instead
    batch_seconds = 0.1
    _notifications = 0
    user: User | AnonymousUser

    @abstractmethod
    def groups_to_follow(self) -> list[str]:
        """The broadcast groups that announce its changes. Empty if the user may not watch it."""

    @abstractmethod
    async def read_changes(self) -> str | None: ...

    async def connect(self) -> None:
        self.id: str = self.scope["url_route"]["kwargs"].get("id", "")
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
            async with AsyncExitStack() as listening:
                followed: dict[str, subscriptions.Subscription] = {}
                while groups := await _read(self._check_access):
                    for group in groups:
                        if group not in followed:
                            listen = subscriptions.listening(group, self._notified)
                            followed[group] = await listening.enter_async_context(listen)
                        await followed[group].join()
                    await self._send_for_a_while([followed[it] for it in groups])
            code = ACCESS_ENDED
        except Unavailable:
            pass  # the page connects again
        except outages.DATABASE_OUTAGE as error:
            outages.report(error)
        finally:
            await self.close(code)

    async def _send_for_a_while(self, followed: Sequence[subscriptions.Subscription]) -> None:
        clock = asyncio.get_running_loop().time
        next_check = clock() + POLL_SECONDS
        while clock() < next_check:
            self._notified.clear()
            self._notifications = sum(it.notifications for it in followed)
            await self._send_line(await self.read_changes() or HEARTBEAT)
            await asyncio.sleep(self.batch_seconds)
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

    def _check_access(self) -> list[str]:
        """Rereads the session, so that signing out ends the feed."""
        request, key = HttpRequest(), self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
        self.user = get_user(request)
        return self.groups_to_follow()


class StackFeed(Feed):
    """Sends what changed after the number in `?since=`, or starts with a snapshot."""

    async def connect(self) -> None:
        self._since: int | None = None
        with suppress(KeyError, ValueError):
            self._since = max(0, int(parse_qs(self.scope["query_string"])[b"since"][0]))
        await super().connect()

    def groups_to_follow(self) -> list[str]:
        may_watch = Project.objects.readable_by(self.user).filter(stacks__control=self.id).exists()
        return [broadcast.stack_group(self.id)] if may_watch else []

    async def read_changes(self) -> str | None:
        since, until = self._since, await self._read_together(feed.sequence, self.id)
        if since == until:
            return None
        if since is not None and since > until:  # the database was restored from a backup
            since = None
        self._since = until
        return await self._read_together(_as_json, feed.changes, self.id, since, until)


class RegionsFeed(Feed, ABC):
    """Sends the HTML of a page's live regions, whenever it differs from what was last sent."""

    batch_seconds = 0.5
    _last_sent = ""

    async def draw(self, function: Callable[..., object], *arguments: Hashable) -> str | None:
        before = self._last_sent
        self._last_sent = await self._read_together(_as_json, function, *arguments)
        return None if self._last_sent == before else self._last_sent


class StackListFeed(RegionsFeed):
    """Takes the query string of the list's page."""

    def groups_to_follow(self) -> list[str]:
        may_watch = Project.objects.readable_by(self.user).filter(id=self.id).exists()
        return [broadcast.project_group(self.id)] if may_watch else []

    async def read_changes(self) -> str | None:
        query = self.scope["query_string"].decode("latin-1")
        return await self.draw(regions.of_stack_list, self.id, query)


class OverviewFeed(RegionsFeed):
    def groups_to_follow(self) -> list[str]:
        ids = Project.objects.readable_by(self.user).values_list("id", flat=True)
        return [broadcast.project_group(it) for it in ids[:MOST_PROJECTS_FOLLOWED]]

    async def read_changes(self) -> str | None:
        return await self.draw(regions.of_overview, self.user)


def _as_json(function: Callable[..., object], *arguments: Any) -> str:
    return json.dumps(function(*arguments))


async def _read(function: Callable[..., T], *arguments: Any) -> T:
    read = _readers.submit(partial(snapshot()(function), *arguments))
    result: T = await asyncio.wrap_future(read)
    return result
