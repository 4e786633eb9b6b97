"""Websockets that keep pages current. A ring only says "look": what is sent is read afresh."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlsplit

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest

from orchestrator import doorbell, outages
from orchestrator.api.identity.errors import Unavailable
from orchestrator.models import Project

from . import feed

T = TypeVar("T")

BATCH_SECONDS = 0.1
POLL_SECONDS = 4.0
"""Bounds the delay from a lost ring, and the silence after which a page gives up on us."""
ACCESS_ENDED = 4403
HEARTBEAT = "{}"
LONGEST_PIECE = 256 * 1024
"""Daphne refuses to send a message of more than 1 MiB."""

_reads_under_way: dict[tuple[str, int | None, int], asyncio.Future[str]] = {}


class Feed(AsyncWebsocketConsumer, ABC):  # type: ignore[misc]
    @abstractmethod
    def group(self) -> str: ...

    @abstractmethod
    def project_filter(self) -> dict[str, Any]:
        """Picks the project that the watched thing belongs to."""

    @abstractmethod
    async def news(self) -> str | None: ...

    async def connect(self) -> None:
        self.id: str = self.scope["url_route"]["kwargs"]["id"]
        self._rung = asyncio.Event()
        self._pump: asyncio.Task[None] | None = None
        if not self._is_same_origin():
            await self.close()
            return
        await self.accept()  # a browser is told no reason for a refused handshake
        self._pump = asyncio.create_task(self._send_news())

    async def disconnect(self, code: int) -> None:
        if self._pump:
            self._pump.cancel()
            with suppress(asyncio.CancelledError):
                await self._pump

    async def ring(self, message: object) -> None:
        self._rung.set()

    async def _send_news(self) -> None:
        code, clock = None, asyncio.get_running_loop().time
        try:
            while await _read(self._may_watch):
                # Joined anew each time, since a layer may forget its groups.
                await self.channel_layer.group_add(self.group(), self.channel_name)
                self.groups = [self.group()]
                next_check = clock() + POLL_SECONDS
                while clock() < next_check:
                    self._rung.clear()
                    await self._send_line(await self.news() or HEARTBEAT)
                    await asyncio.sleep(BATCH_SECONDS)
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._rung.wait(), next_check - clock())
            code = ACCESS_ENDED
        except Unavailable:
            pass  # the page connects again
        except outages.DATABASE_OUTAGE as error:
            outages.report(error)
        finally:
            await self.close(code)

    async def _send_line(self, text: str) -> None:
        """In as many pieces as it takes. A line break ends it."""
        line = f"{text}\n"
        for start in range(0, len(line), LONGEST_PIECE):
            await self.send(line[start : start + LONGEST_PIECE])

    def _is_same_origin(self) -> bool:
        """Cookies go to every port of a host, so this check, unlike Channels', counts ports."""
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        public = urlsplit(settings.HEARTH_PUBLIC_URL)
        hosts, schemes = (public.netloc, headers.get(b"host")), (public.scheme, "https")
        scheme, _, host = headers.get(b"origin", "").partition("://")
        return scheme in schemes and host in hosts

    def _may_watch(self) -> bool:
        """Reads the session again, so that signing out ends the feed."""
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
        return doorbell.stack_group(self.id)

    def project_filter(self) -> dict[str, Any]:
        return {"stacks__control": self.id}

    async def news(self) -> str | None:
        since, until = self._since, await _read(feed.sequence, self.id)
        if since == until:
            return None
        if since is not None and since > until:  # the database was restored from a backup
            since = None
        self._since, key = until, (self.id, since, until)
        if key not in _reads_under_way:  # pages that are in step share one read
            read = asyncio.ensure_future(_read(lambda: json.dumps(feed.changes(*key))))
            read.add_done_callback(lambda _: _reads_under_way.pop(key))
            _reads_under_way[key] = read
        return await asyncio.shield(_reads_under_way[key])


class StackListFeed(Feed):
    _last_sent = ""

    def group(self) -> str:
        return doorbell.project_group(self.id)

    def project_filter(self) -> dict[str, Any]:
        return {"id": self.id}

    async def news(self) -> str | None:
        before, self._last_sent = self._last_sent, json.dumps(await _read(feed.stack_list, self.id))
        return None if self._last_sent == before else self._last_sent


async def _read(function: Callable[..., T], *arguments: Any) -> T:
    result: T = await database_sync_to_async(function, thread_sensitive=False)(*arguments)
    return result
