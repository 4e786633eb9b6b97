"""Starts Hearth for a benchmark, and measures what any server's processes use."""

import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

import click
import psutil
import requests

from .api import Api

HEARTH = str(Path(sys.executable).with_name("hearth"))
MIB = 1024 * 1024
PASSWORD = secrets.token_hex()


class Usage:
    """Of some processes and all their descendants."""

    def __init__(self, pids: Iterable[int]) -> None:
        self._roots = [psutil.Process(pid) for pid in pids]

    def cpu_seconds(self) -> float:
        total = 0.0
        for process in self._all():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])  # its own, and its ended children's
        return total

    def mebibytes(self) -> float:
        """The proportional set size, which counts a shared page once."""
        total = 0
        for process in self._all():
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total / MIB

    def peak_mebibytes(self) -> float:
        """The sum of each one's largest resident size, as Linux records it."""
        statuses = (Path(f"/proc/{it.pid}/status").read_text() for it in self._all())
        return sum(int(re.findall(r"VmHWM:\s*(\d+)", it)[0]) for it in statuses) / 1024

    def _all(self) -> set[psutil.Process]:
        return {it for root in self._roots for it in (root, *root.children(recursive=True))}


@dataclass
class Served:
    url: str
    greeting: str
    pid: int

    @property
    def link(self) -> str:
        return str(re.findall(r"http\S+/link/\S+", self.greeting)[0])

    @property
    def usage(self) -> Usage:
        return Usage([self.pid])

    def sign_in(self, project: str = "demo") -> tuple[str, str]:
        """Returns the project's id, and a token."""
        domain = {"domain": {"id": "default"}}
        user = {"name": "admin", "password": PASSWORD, **domain}
        identity = {"methods": ["password"], "password": {"user": user}}
        auth = {"identity": identity, "scope": {"project": {"name": project, **domain}}}
        answer = requests.post(f"{self.url}/identity/v3/auth/tokens", json={"auth": auth})
        answer.raise_for_status()
        return answer.json()["token"]["project"]["id"], answer.headers["X-Subject-Token"]

    def session(self) -> requests.Session:
        """Signed in to the pages, as admin."""
        session, address = requests.Session(), f"{self.url}/accounts/login/"
        session.get(address)
        form = {"username": "admin", "password": PASSWORD}
        token = {"X-CSRFToken": session.cookies["csrftoken"] or ""}
        session.post(address, form, headers=token).raise_for_status()
        return session

    def api(self, project: str = "demo") -> Api:
        project_id, token = self.sign_in(project)
        return Api(f"{self.url}/v1/{project_id}", token)


@contextmanager
def new_settings() -> Iterator[dict[str, str]]:
    """The defaults and an empty data directory, whatever the user's own Hearth has."""
    inherited = {name: it for name, it in os.environ.items() if not name.startswith("HEARTH_")}
    with tempfile.TemporaryDirectory() as data:
        yield inherited | {"HEARTH_DATA_DIR": data, "HEARTH_ADMIN_PASSWORD": PASSWORD}


@contextmanager
def running(settings: dict[str, str], *arguments: str) -> Iterator[tuple[str, int]]:
    """Yields what `hearth` printed until it was ready, and its process id."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([HEARTH, *arguments], env=settings, text=True, **options) as process:  # type: ignore[call-overload]
        try:
            printed = ""
            while "Ctrl-C" not in printed:
                if not (line := process.stdout.readline()):
                    raise click.ClickException(f"Hearth did not start:\n{printed}")
                printed += line
            Thread(target=process.stdout.read, daemon=True).start()
            yield printed, process.pid
        finally:
            process.terminate()
            process.wait()


@contextmanager
def serve(settings: dict[str, str], command: str = "serve") -> Iterator[Served]:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with running(settings | {"HEARTH_PUBLIC_URL": url}, command, "--port", str(port)) as started:
        yield Served(url, *started)


@contextmanager
def fresh_hearth() -> Iterator[Served]:
    with new_settings() as settings, serve(settings) as hearth:
        yield hearth


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
