"""Starts the worker from the web process, talks to it by pipes, and restarts it if it dies."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from threading import Event, Lock, Thread

from django.conf import settings

logger = logging.getLogger(__name__)

RESTART_SECONDS = 1


class Supervisor:
    def __init__(self, notify: Callable[[str, str], None]) -> None:
        self._notify, self._stopping, self._lock = notify, Event(), Lock()
        self._worker_stdin: int | None = None
        self._thread = Thread(target=self._supervise, name="supervisor", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def schedule(self, root_id: str, at: datetime | None) -> None:
        with self._lock, suppress(BlockingIOError, BrokenPipeError):  # the worker also polls
            if self._worker_stdin is not None:
                os.write(self._worker_stdin, f"{root_id}\n".encode())

    def stop(self) -> None:
        """Waits while the worker records the cloud calls that it has in flight."""
        self._stopping.set()
        self._close_stdin()
        if self._thread.is_alive():
            self._thread.join()

    def _supervise(self) -> None:
        while worker := self._spawn():
            with worker:
                for line in worker.stdout or ():
                    self._notify(*line.split())
                self._close_stdin()
            if not self._stopping.wait(RESTART_SECONDS):
                logger.error(
                    "The worker ended with status %s. Starting another.", worker.returncode
                )

    def _spawn(self) -> subprocess.Popen[str] | None:
        environment = {**os.environ, "HEARTH_PUBLIC_URL": settings.HEARTH_PUBLIC_URL}
        environment["CELERY_BROKER_URL"] = settings.CELERY_BROKER_URL  # never an inherited one
        with self._lock:
            if self._stopping.is_set():
                return None
            read_end, self._worker_stdin = os.pipe()
            os.set_blocking(self._worker_stdin, False)
            with os.fdopen(read_end) as stdin:
                return subprocess.Popen(
                    [sys.executable, "-P", "-m", "dashboard.processes.embedded.worker"],
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=environment,
                    start_new_session=True,  # no Ctrl-C: the worker stops when its stdin closes
                )

    def _close_stdin(self) -> None:
        with self._lock:
            if self._worker_stdin is not None:
                os.close(self._worker_stdin)
            self._worker_stdin = None
