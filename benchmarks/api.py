"""A lean client of Heat's API, since it shares the cores with what it measures."""

import http.client
import json
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

import click

Json = dict[str, Any]
PATIENCE = 900
LONGEST_IDLE = 1.0
"""After that the server may have closed a connection."""


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise click.ClickException(f"Wrong {what}: {found!r:.300}, and not {wanted!r:.300}.")


def wait_until(is_done: Callable[[], object]) -> None:
    """Pauses grow with the wait, so a time reads at most a tenth too high, plus one request."""
    started = time.perf_counter()
    while True:
        asked = time.perf_counter()
        if is_done():
            return
        now = time.perf_counter()
        if (waited := now - started) > PATIENCE:
            raise click.ClickException(f"Still not done after {PATIENCE} s.")
        time.sleep(min(1, max(0.005, 0.03 * waited, min(0.1 * waited, 5 * (now - asked)))))


def timed(act: Callable[[], object]) -> float:
    started = time.perf_counter()
    act()
    return time.perf_counter() - started


@dataclass
class Stack:
    name: str
    id: str = ""

    @property
    def path(self) -> str:
        return f"/stacks/{self.name}/{self.id}"


class Api:
    def __init__(self, url: str, token: str) -> None:
        """The address ends in /v1/PROJECT_ID."""
        self._url, self._thread = urlsplit(url.rstrip("/")), threading.local()
        self._headers = {"Accept": "application/json", "Content-Type": "application/json"}
        self._headers["X-Auth-Token"] = token

    def send(self, method: str, path: str, body: Json | None = None) -> bytes:
        mine = self._thread
        if not hasattr(mine, "line"):
            is_secure = self._url.scheme == "https"
            kind = http.client.HTTPSConnection if is_secure else http.client.HTTPConnection
            mine.line = kind(self._url.netloc, timeout=PATIENCE)
        elif time.monotonic() - mine.used > LONGEST_IDLE:
            mine.line.close()
        mine.used, payload = 0, None if body is None else json.dumps(body).encode()
        try:
            mine.line.request(method, self._url.path + path, payload, self._headers)
            content: bytes = (answer := mine.line.getresponse()).read()
        except (OSError, http.client.HTTPException) as error:
            raise click.ClickException(f"{self._url.netloc} did not answer: {error}") from None
        mine.used = time.monotonic()
        if answer.status == http.client.TOO_MANY_REQUESTS and answer.headers["Retry-After"] == "1":
            time.sleep(1)  # the project's rate of commands
            return self.send(method, path, body)
        if answer.status >= http.client.MULTIPLE_CHOICES:
            raise click.ClickException(f"{method} {path:.80} got {answer.status}: {content!r:.300}")
        return content

    def get(self, path: str, **query: object) -> Any:
        return json.loads(self.send("GET", f"{path}?{urlencode(query, doseq=True)}"))

    def create(self, stack: Stack, body: Json) -> None:
        answer = self.send("POST", "/stacks", {"stack_name": stack.name, **body})
        stack.id = json.loads(answer)["stack"]["id"]

    def delete(self, stack: Stack) -> None:
        self.send("DELETE", stack.path)

    def drive(self, stacks: Sequence[Stack], start: Callable[[Stack], object], action: str) -> None:
        """Start them all at once, and return when they have all completed."""
        if len(stacks) == 1:
            start(stacks[0])
        else:
            with ThreadPoolExecutor(min(len(stacks), 20)) as threads:
                list(threads.map(start, stacks))
        wait_until(lambda: self._have_completed(stacks, action))

    @contextmanager
    def deleting_afterwards(self, stacks: Sequence[Stack]) -> Iterator[None]:
        """Whatever happens, these stacks are gone afterwards."""
        try:
            yield
        finally:
            if left := self._find(stacks):
                self.drive(
                    [Stack(it["stack_name"], it["id"]) for it in left], self.delete, "DELETE"
                )

    def _find(self, stacks: Sequence[Stack]) -> list[Json]:
        """Heat lists a deleted stack for a moment longer."""
        listed = self.get("/stacks", name=[it.name for it in stacks])["stacks"]
        return [it for it in listed if it["stack_status"] != "DELETE_COMPLETE"]

    def _have_completed(self, stacks: Sequence[Stack], action: str) -> bool:
        found = self._find(stacks)
        for each in found:
            if each["stack_status"] == f"{action}_FAILED":
                raise click.ClickException(f"{action} failed: {each['stack_status_reason']}")
        if action != "DELETE":
            expect("number of stacks", len(found), len(stacks))
        return all(it["stack_status"] == f"{action}_COMPLETE" for it in found)
