"""The settings for logs, metrics, retention and how often and how long a cloud is asked."""

import os
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from .environment import secret

LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")
KEPT_DAYS = {"events": 90, "commands": 365, "deleted": 90, "drafts": 7}
MOST_DAYS = 36_500
LONGEST_SCAN_SECONDS = 7 * 86_400
LONGEST_CALL = 3600
SHORTEST_TOKEN = 16


def logs() -> dict[str, Any]:
    if (level := os.environ.get("HEARTH_LOG_LEVEL", "").upper() or "INFO") not in LEVELS:
        raise ImproperlyConfigured(f"Set HEARTH_LOG_LEVEL to one of {', '.join(LEVELS)}.")
    # Below WARNING, libraries quote requests, queries and their secrets.
    of_libraries = max(level, "WARNING", key=LEVELS.index)
    handler = {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["ids"]}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "filters": {"ids": {"()": "orchestrator.ops.tracing.Stamp"}},
        "formatters": {
            "plain": {"format": "%(asctime)s %(levelname)s %(name)s%(ids)s: %(message)s"}
        },
        "handlers": {"stderr": handler},
        "root": {"handlers": ["stderr"], "level": of_libraries},
        "loggers": {
            "dashboard": {"level": level},
            "orchestrator": {"level": level},
            "django": {"level": of_libraries},
            # Its warnings quote the path of each refused request, and a webhook's is a secret.
            "django.request": {"level": "ERROR"},
        },
    }


def retention() -> dict[str, timedelta]:
    """What is kept for ever is left out."""
    kept = {}
    for what, usual in KEPT_DAYS.items():
        variable = f"HEARTH_KEEP_{what.upper()}_DAYS"
        if (days := os.environ.get(variable) or str(usual)) == "forever":
            continue
        if not (days.isdecimal() and 1 <= float(days) <= MOST_DAYS):
            raise ImproperlyConfigured(
                f"Set {variable} to a whole number from 1 to {MOST_DAYS}, or to 'forever'."
            )
        kept[what] = timedelta(days=float(days))
    return kept


def scan_interval() -> timedelta:
    seconds = os.environ.get("HEARTH_LOOK_SECONDS") or "60"
    if not (seconds.isdecimal() and float(seconds) <= LONGEST_SCAN_SECONDS):
        raise ImproperlyConfigured(
            f"Set HEARTH_LOOK_SECONDS to a whole number up to {LONGEST_SCAN_SECONDS},"
            " or to 0 to look only on demand."
        )
    return timedelta(seconds=float(seconds))


def call_timeout() -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get("HEARTH_CALL_TIMEOUT") or 20)) <= LONGEST_CALL:
            return seconds
    raise ImproperlyConfigured(
        f"Set HEARTH_CALL_TIMEOUT to a number above 0, up to {LONGEST_CALL}."
    )


def metrics_token() -> str:
    return secret("HEARTH_METRICS_TOKEN", shortest=SHORTEST_TOKEN, hex_bytes=16)
