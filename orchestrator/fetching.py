"""Fetches the files that templates name by URL, from hosts that the operator has allowed."""

import os
import time
from collections.abc import Collection
from functools import cache
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPRedirectHandler, HTTPSHandler, Request, build_opener

from orchestrator.concurrency.work_pool import waiting

from .cloud.deadlines import answered_within, with_deadline
from .language.bundle import Outside
from .language.limits import Limits
from .language.problems import Unacceptable

HOSTS_VARIABLE = "HEARTH_FETCH_HOSTS"
SECONDS_ALLOWED = 10
"""The total time for fetching all the files of one plan."""
_CHUNK_BYTES = 64 * 1024


def hosts_from_environment() -> list[str]:
    return os.environ.get(HOSTS_VARIABLE, "").lower().replace(",", " ").split()


class Web(Outside):
    """Fetches and caches files for one plan. Make a new one for each plan."""

    def __init__(self, hosts: Collection[str], limits: Limits) -> None:
        self._hosts, self._most = hosts, limits.file_bytes
        self._seconds_left: float = SECONDS_ALLOWED
        self._fetch_once = cache(self._try)

    def fetch(self, key: str) -> bytes | None:
        if not key.lower().startswith(("http://", "https://")):
            return None
        if isinstance(found := self._fetch_once(key), Unacceptable):
            raise found
        return found

    def check(self, url: str) -> None:
        # The whole of the authority must match, so no user name or port can redirect the request.
        scheme, host, *_ = urlsplit(url)
        if scheme not in ("http", "https") or host.lower() not in self._hosts:
            advice = (
                "Add the file to the stack, with its address as its path,"
                f" or have an operator add the host to {HOSTS_VARIABLE}."
            )
            shown = host.rpartition("@")[2]
            raise Unacceptable(f"Hearth may not fetch from '{shown}'.", advice, code="missing-file")

    def _try(self, url: str) -> bytes | Unacceptable:
        started = time.monotonic()
        try:
            self.check(url)
            with waiting(), answered_within(self._seconds_left):
                return self._download(url, deadline=started + self._seconds_left)
        except Unacceptable as refusal:
            return refusal
        except (OSError, HTTPException, ValueError) as error:
            what = f"The file could not be fetched: {getattr(error, 'reason', error)}."
            return Unacceptable(what, "Check its address.", code="missing-file")
        finally:
            self._seconds_left -= time.monotonic() - started

    def _download(self, url: str, deadline: float) -> bytes:
        """Download a file, stopping just past the size limit which the bundle then reports."""
        content = b""
        if self._seconds_left > 0:
            opener = build_opener(_Redirects(self), _WithDeadline)
            with opener.open(url, timeout=self._seconds_left) as response:
                while time.monotonic() < deadline:
                    chunk: bytes = response.read1(_CHUNK_BYTES)
                    content += chunk
                    if not chunk and response.length:
                        raise HTTPException("it was cut short")
                    if not chunk or len(content) > self._most:
                        return content
        raise TimeoutError(f"fetching takes over {SECONDS_ALLOWED} s")


class _WithDeadline(HTTPHandler, HTTPSHandler):
    def do_open(self, http_class: Any, *arguments: Any, **options: Any) -> Any:
        return super().do_open(with_deadline(http_class), *arguments, **options)


class _Redirects(HTTPRedirectHandler):
    def __init__(self, web: Web) -> None:
        self._web = web

    def redirect_request(self, *arguments: Any) -> Request | None:
        self._web.check(arguments[-1])
        return super().redirect_request(*arguments)
