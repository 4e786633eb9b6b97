"""Lets a read of several queries see the database as it was at one instant.

`transaction.atomic` does not do that: on SQLite it takes the write lock, and on PostgreSQL each
of its statements sees the commits made since the one before.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

_BEGIN = {
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}


@contextmanager
def snapshot() -> Iterator[None]:
    """Make the block's queries read one snapshot, taken at the first. It blocks no writer.

    The block may write too. A write ends the snapshot, and the next query outside a transaction
    begins another. Waiting for a cloud also ends it, since that releases the connection.
    """
    connection = connections[DEFAULT_DB_ALIAS]
    if _in_snapshot in connection.execute_wrappers:
        yield
        return
    try:
        with connection.execute_wrapper(_in_snapshot):
            yield
    finally:
        end_snapshot(connection)


def end_snapshot(connection: Any) -> None:
    """End any open snapshot. Call it before starting a transaction or closing the connection."""
    if (raw := connection.__dict__.pop("snapshot_on", None)) is not None:
        with suppress(connection.Database.Error):  # nothing to lose if the connection is gone
            raw.execute("COMMIT")


def _in_snapshot(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
    connection = rest[-1]["connection"]
    if not sql.lstrip("( ").startswith("SELECT"):
        end_snapshot(connection)
    elif connection.autocommit and "snapshot_on" not in connection.__dict__:
        with connection.wrap_database_errors:
            connection.connection.execute(_BEGIN[connection.vendor])
        connection.snapshot_on = connection.connection
    try:
        return execute(sql, *rest)
    except Exception:
        end_snapshot(connection)  # PostgreSQL refuses all statements after an error
        raise
