"""Work for other threads that is repeated anyway, and so need never pile up."""

import logging
from collections.abc import Callable, Hashable
from concurrent.futures import Executor
from contextlib import suppress
from threading import Lock

from .models.connections import releasing

logger = logging.getLogger(__name__)


class Errands:
    def __init__(self, threads: Executor) -> None:
        self._threads, self._lock = threads, Lock()
        self._waiting: set[Hashable] = set()

    def add(self, work: Callable[..., object], *arguments: Hashable) -> None:
        """First come, first served. One that is still waiting keeps its place."""
        with self._lock, suppress(RuntimeError):  # the process is ending
            if (work, arguments) not in self._waiting:
                self._threads.submit(self._run, work, arguments)
                self._waiting.add((work, arguments))

    def _run(self, work: Callable[..., object], arguments: tuple[Hashable, ...]) -> None:
        with self._lock:
            self._waiting.remove((work, arguments))
        try:
            releasing(work, *arguments)
        except Exception:
            logger.exception("A task failed.")
