"""A database or broker that fails for a while. Whatever it refused is simply tried again."""

import logging
import time

from django.db import InterfaceError, OperationalError

logger = logging.getLogger(__name__)

DATABASE_OUTAGE = (OperationalError, InterfaceError)
QUIET_SECONDS = 60

_DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "53100")  # the last is PostgreSQL's disk_full
_logged_at: dict[str, float] = {}


def report(error: BaseException) -> str:
    """Log that the database has failed. Returns what to tell a user."""
    cause = error.__cause__
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or ""
    if code.startswith(_DISK_FAULTS):
        what = "Hearth cannot write to its database, because the disk is full or failing."
        advice = "Work resumes when there is room."
    else:
        what, advice = "Hearth's database is not answering.", "Work resumes when it is back."
    log_sparingly(f"{what} {advice}", error)
    return f"{what} {advice} Try again then."


def log_sparingly(message: str, error: BaseException) -> None:
    """One line a minute, though every thread meets the same fault many times a second."""
    now = time.monotonic()
    if message not in _logged_at or now - _logged_at[message] > QUIET_SECONDS:
        _logged_at[message] = now
        logger.error("%s (%s)", message, first_line(error))


def first_line(error: BaseException) -> str:
    """PostgreSQL quotes statements and rows in the lines after it."""
    return str(error).partition("\n")[0]


class Condense(logging.Filter):
    """For a log handler: where a library would print an outage's traceback, say one line."""

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(error, DATABASE_OUTAGE):
            report(error)
            return False
        return True
