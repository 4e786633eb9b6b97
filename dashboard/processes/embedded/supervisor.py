"""Starts the worker from the web process, talks to it by pipes, and restarts it if it dies."""

import logging
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from django.conf import settings

from . import worker

logger = logging.getLogger(__name__)

RESTART_SECONDS = 3
"""The least time between two starts, for a worker that fails as it starts."""


class Supervisor:
    def __init__(self) -> None:
        """Starts the first worker. What it reports waits in its pipe until `watch` is called."""
        self._stopping, self._lock = threading.Event(), threading.Lock()
        self._watcher: threading.Thread | None = None
        self._start_worker()

    def watch(self, notify: Callable[[str, str], None]) -> None:
        self._watcher = threading.Thread(
            target=self._supervise, args=(notify,), name="supervisor", daemon=True
        )
        self._watcher.start()

    def schedule(self, root_id: str, at: datetime | None) -> None:
        with self._lock, suppress(BlockingIOError, BrokenPipeError):  # the worker also polls
            if self._to_worker is not None:
                os.write(self._to_worker, f"{root_id}\n".encode())

    def stop(self) -> None:
        self._stopping.set()
        self._close_pipe()

    def wait(self) -> None:
        """Waits, after `stop`, while the worker records the cloud calls that it has in flight."""
        if self._watcher:
            self._watcher.join()

    def _supervise(self, notify: Callable[[str, str], None]) -> None:
        while True:
            with os.fdopen(self._from_worker) as lines:
                for line in lines:
                    notify(*line.split())
            self._close_pipe()
            status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            self._stopping.wait(self._started_at + RESTART_SECONDS - time.monotonic())
            with self._lock:
                if self._stopping.is_set():
                    return
                logger.error("The worker ended with status %s. Starting another.", status)
                self._start_worker()

    def _start_worker(self) -> None:
        (stdin, to_worker), (from_worker, stdout) = os.pipe(), os.pipe()
        os.set_blocking(to_worker, False)
        if threading.active_count() > 1:  # a fork would copy their locks as they are held
            self._pid = _spawn(stdin, stdout)
        else:
            self._pid = _fork(stdin, stdout, closing=(to_worker, from_worker))
        os.close(stdin)
        os.close(stdout)
        self._to_worker: int | None = to_worker
        self._from_worker, self._started_at = from_worker, time.monotonic()

    def _close_pipe(self) -> None:
        with self._lock:
            if self._to_worker is not None:
                os.close(self._to_worker)
            self._to_worker = None


def _fork(stdin: int, stdout: int, closing: tuple[int, ...]) -> int:
    """Start a worker that has nothing left to import, and shares this process's memory."""
    if pid := os.fork():
        return pid
    try:
        os.setsid()  # no Ctrl-C: the worker stops when its stdin closes
        os.dup2(stdin, 0)
        os.dup2(stdout, 1)
        for descriptor in (stdin, stdout, *closing):
            os.close(descriptor)
        worker.main()
    except Exception:
        traceback.print_exc()
        os._exit(1)
    finally:
        os._exit(0)  # the callers of this function are the web process's


def _spawn(stdin: int, stdout: int) -> int:
    command = [sys.executable, "-P", "-m", worker.__name__]
    environment = {**os.environ, "HEARTH_PUBLIC_URL": settings.HEARTH_PUBLIC_URL}
    pipes = [(os.POSIX_SPAWN_DUP2, stdin, 0), (os.POSIX_SPAWN_DUP2, stdout, 1)]
    return os.posix_spawn(sys.executable, command, environment, file_actions=pipes, setsid=True)
