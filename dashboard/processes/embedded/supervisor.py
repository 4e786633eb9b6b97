"""The web process's end of the pipes. It starts the worker, and again whenever that dies."""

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
        self._wakes: int | None = None
        self._thread = Thread(target=self._supervise, name="supervisor", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self, root_id: str, at: datetime | None) -> None:
        with self._lock, suppress(BlockingIOError, BrokenPipeError):  # the sweep makes up for it
            if self._wakes is not None:
                os.write(self._wakes, f"{root_id}\n".encode())

    def stop(self) -> None:
        """Waits while the worker records the cloud calls that it has in flight."""
        self._stopping.set()
        self._hang_up()
        if self._thread.is_alive():
            self._thread.join()

    def _supervise(self) -> None:
        while worker := self._spawn():
            with worker:
                for line in worker.stdout or ():
                    self._notify(*line.split())
                self._hang_up()
            if not self._stopping.wait(RESTART_SECONDS):
                logger.error(
                    "The worker ended with status %s. Starting another.", worker.returncode
                )

    def _spawn(self) -> subprocess.Popen[str] | None:
        environment = {**os.environ, "HEARTH_PUBLIC_URL": settings.HEARTH_PUBLIC_URL}
        environment["CELERY_BROKER_URL"] = settings.CELERY_BROKER_URL  # not another program's
        with self._lock:
            if self._stopping.is_set():
                return None
            inlet, self._wakes = os.pipe()
            os.set_blocking(self._wakes, False)
            with os.fdopen(inlet) as stdin:
                return subprocess.Popen(
                    [sys.executable, "-P", "-m", "dashboard.processes.embedded.worker"],
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=environment,
                    start_new_session=True,  # Ctrl-C is for us; the worker ends with its input
                )

    def _hang_up(self) -> None:
        with self._lock:
            if self._wakes is not None:
                os.close(self._wakes)
            self._wakes = None
