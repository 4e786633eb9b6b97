"""Recognises and reports outages of the database or broker. Work that fails in one is retried."""

import logging
import time
from collections.abc import Callable
from typing import Any

from django.db import DatabaseError, InterfaceError, OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper

logger = logging.getLogger(__name__)


class StatementRefused(DatabaseError):
    """An `OperationalError` from the driver that is no outage: it would fail the same way again."""


DATABASE_OUTAGE = (OperationalError, InterfaceError)
DATABASE_FAULT = (*DATABASE_OUTAGE, StatementRefused)
QUIET_SECONDS = 60

_DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "53100")  # the last is PostgreSQL's disk_full
_TRANSIENT = (
    *_DISK_FAULTS,
    *("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PROTOCOL"),
    # PostgreSQL's classes: connection, sign-in, deadlock, resources, shutdown, system, lock.
    *("08", "28", "40", "53", "57", "58", "55P03"),
)
_logged_at: dict[str, float] = {}


def classify_database_errors(connection: BaseDatabaseWrapper, **_: object) -> None:
    """A `connection_created` handler that makes `OperationalError` always mean an outage."""
    if _classify not in connection.execute_wrappers:  # it may have been connected before
        # First, because `execute_wrapper` removes the last one when its block ends.
        connection.execute_wrappers.insert(0, _classify)


def _classify(execute: Callable[..., Any], *statement: Any) -> Any:
    try:
        return execute(*statement)
    except OperationalError as error:
        if (code := _code(error.__cause__)) and not code.startswith(_TRANSIENT):
            raise StatementRefused(*error.args) from error.__cause__
        raise


def is_disk_full(error: BaseException) -> bool:
    return _code(error.__cause__).startswith(_DISK_FAULTS)


def _code(error: object) -> str:
    """The SQLite error name or SQLSTATE.

    Empty for a driver's own error, such as a lost connection.
    """
    return getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or ""


def report(error: BaseException) -> str:
    """Log that the database has failed. Returns what to tell a user."""
    if is_disk_full(error):
        what = "Hearth cannot write to its database, because the disk is full or failing."
        advice = "Work resumes when there is room."
    else:
        what, advice = "Hearth's database is not answering.", "Work resumes when it is back."
    log_sparingly(f"{what} {advice}", error)
    return f"{what} {advice} Try again then."


def log_sparingly(message: str, error: BaseException) -> None:
    """Log a message at most once a minute. In an outage every thread fails many times a second."""
    now = time.monotonic()
    if message not in _logged_at or now - _logged_at[message] > QUIET_SECONDS:
        _logged_at[message] = now
        logger.error("%s (%s)", message, first_line(error))


def first_line(error: BaseException) -> str:
    """An error's first line. PostgreSQL quotes statements and row data in the following ones."""
    return str(error).partition("\n")[0]


class Condense(logging.Filter):
    """A log filter that replaces a library's traceback of a database outage with one line."""

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(error, DATABASE_OUTAGE):
            report(error)
            return False
        return True
