"""Django and Daphne log a request's path and an exception's message. Either may hold a secret."""

import logging
import re
import traceback

from orchestrator.language.values import MASK

_KEY_IN_PATH = re.compile(r"(/(?:v1/signal|v1/guest|accounts/link)/[^/\s]+/)[\w-]+")


def keep_secrets_out_of_logs() -> None:
    for name in ("django.request", "django.security.csrf", "daphne.server"):
        logging.getLogger(name).addFilter(_censor)


def _censor(record: logging.LogRecord) -> bool:
    record.msg, record.args = _KEY_IN_PATH.sub(rf"\1{MASK}", record.getMessage()), ()
    if record.exc_info and (error := record.exc_info[1]):
        frames = "".join(traceback.format_tb(error.__traceback__))
        record.exc_info, record.exc_text = None, f"Traceback:\n{frames}{type(error).__name__}"
    return True
