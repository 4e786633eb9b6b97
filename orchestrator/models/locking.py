import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from threading import Lock, local

from django.db import connection, transaction

_one_thread_at_a_time, _this_thread = Lock(), local()


@contextmanager
def writing() -> Iterator[None]:
    """A write transaction that takes turns."""
    needs_a_turn = connection.vendor == "sqlite" and not getattr(_this_thread, "has_turn", False)
    with _turn() if needs_a_turn else nullcontext(), transaction.atomic():
        yield


@contextmanager
def writing_alone() -> Iterator[None]:
    """For a write that rests on what it has just read, and has no row of its own to lock."""
    with writing():
        if connection.vendor == "postgresql":  # SQLite has one writer anyway
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(hashtext('hearth.writing'))")
        yield


@contextmanager
def _turn() -> Iterator[None]:
    """SQLite's waiters poll ever more slowly, so a busy engine could starve the web process for
    seconds. The kernel wakes those of a file lock at once, and they get in between two commits.
    """
    with _one_thread_at_a_time, Path(f"{connection.settings_dict['NAME']}.lock").open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        _this_thread.has_turn = True
        try:
            yield
        finally:
            _this_thread.has_turn = False
