import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from threading import Lock, local

from django.db import connection, transaction

_one_thread_at_a_time, _this_thread = Lock(), local()


@contextmanager
def writing() -> Iterator[None]:
    """A write transaction. On SQLite, writers queue for it on a file lock."""
    needs_a_turn = connection.vendor == "sqlite" and not getattr(_this_thread, "has_turn", False)
    with _turn() if needs_a_turn else nullcontext(), transaction.atomic():
        yield


@contextmanager
def writing_alone() -> Iterator[None]:
    """A write transaction under a global lock, for a read-then-write with no row to lock."""
    with writing():
        if connection.vendor == "postgresql":  # SQLite has one writer anyway
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(hashtext('hearth.writing'))")
        yield


@contextmanager
def _turn() -> Iterator[None]:
    """Hold the file lock that orders SQLite's writers.

    SQLite's own waiters poll with growing delays, so a busy engine could starve the web process for
    seconds. The kernel wakes a file lock's waiters at once, so they get in between two commits.
    """
    with _one_thread_at_a_time, Path(f"{connection.settings_dict['NAME']}.lock").open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        _this_thread.has_turn = True
        try:
            yield
        finally:
            _this_thread.has_turn = False
