"""Masks secrets in the log records that quote a request's path or an exception's message."""

import logging
import re

from dashboard.middleware import UNLOGGED
from orchestrator.language.values import MASK
from orchestrator.ops.outages import DATABASE_OUTAGE
from orchestrator.ops.tracing import frames_of

_KEY_IN_PATH = re.compile(r"(/(?:v1/signal|v1/guest|accounts/link)/[^/\s]+/)[\w-]+")


def keep_secrets_out_of_logs() -> None:
    logging.getLogger("django.request").addFilter(_is_unexpected)
    for name in (
        "django.request",
        "django.security.csrf",
        "daphne.server",
        "orchestrator.concurrency.work_pool",
    ):
        logging.getLogger(name).addFilter(_redact)


def _is_unexpected(record: logging.LogRecord) -> bool:
    request = getattr(record, "request", None)
    return bool(record.exc_info) or UNLOGGED not in getattr(request, "META", ())


def _redact(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    if error and isinstance(record.args, tuple):
        record.args = tuple(type(it).__name__ if it is error else it for it in record.args)
    record.msg, record.args = _KEY_IN_PATH.sub(rf"\1{MASK}", record.getMessage()), ()
    if error and not isinstance(error, DATABASE_OUTAGE):  # `Condense` shortens those
        record.exc_info = None
        record.exc_text = f"Traceback:\n{frames_of(error)}{type(error).__name__}"
    return True
