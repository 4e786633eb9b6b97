"""Work for other threads that is repeated anyway, and so need never pile up."""

import logging
from collections.abc import Callable, Hashable
from concurrent.futures import Executor
from contextlib import suppress
from threading import Lock

from .models.connections import releasing

logger = logging.getLogger(__name__)


class Errands:
    """Only `at_once` are with the threads, so that other work for those waits behind no more."""

    def __init__(self, threads: Executor, at_once: int = 1) -> None:
        self._threads, self._vacancies, self._lock = threads, at_once, Lock()
        self._waiting: dict[tuple[Callable[..., object], tuple[Hashable, ...]], None] = {}
        self._submitted = 0

    def add(self, work: Callable[..., object], *arguments: Hashable) -> None:
        """First come, first served. One that is still waiting keeps its place."""
        with self._lock:
            self._waiting[work, arguments] = None
            self._submit()

    def _submit(self) -> None:
        with suppress(RuntimeError):  # the process is ending
            if self._vacancies and self._submitted < len(self._waiting):
                self._threads.submit(self._run_next)
                self._vacancies -= 1
                self._submitted += 1

    def _run_next(self) -> None:
        with self._lock:
            work, arguments = first = next(iter(self._waiting))
            del self._waiting[first]
            self._submitted -= 1
        try:
            releasing(work, *arguments)
        except Exception:
            logger.exception("A task failed.")
        finally:
            with self._lock:
                self._vacancies += 1
                self._submit()
