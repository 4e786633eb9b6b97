from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

from django.db import connection, transaction
from filelock import FileLock


@contextmanager
def writing() -> Iterator[None]:
    """A write transaction that takes turns.

    SQLite's waiters poll ever more slowly, so a busy engine can starve the web process for
    seconds. Waiters on this lock poll quickly and get in between two commits.
    """
    turn: AbstractContextManager[object] = nullcontext()
    if connection.vendor == "sqlite":
        turn = _turnstile(str(connection.settings_dict["NAME"])).acquire(poll_interval=0.002)
    with turn, transaction.atomic():
        yield


@contextmanager
def writing_alone() -> Iterator[None]:
    """For a write that rests on what it has just read, and has no row of its own to lock."""
    with writing():
        if connection.vendor == "postgresql":  # SQLite has one writer anyway
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(hashtext('hearth.writing'))")
        yield


@cache
def _turnstile(database: str) -> FileLock:
    return FileLock(f"{database}.lock")
