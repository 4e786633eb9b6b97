"""Builds Django's LOGGING setting."""

import logging
from typing import Any


def logging_config(level: str) -> dict[str, Any]:
    # Below WARNING, libraries log requests and queries, which may hold secrets.
    library_level = max(logging.getLevelNamesMapping()[level], logging.WARNING)
    handler = {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["ids"]}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "filters": {"ids": {"()": "orchestrator.ops.tracing.Stamp"}},
        "formatters": {
            "plain": {"format": "%(asctime)s %(levelname)s %(name)s%(ids)s: %(message)s"}
        },
        "handlers": {"stderr": handler},
        "root": {"handlers": ["stderr"], "level": library_level},
        "loggers": {
            "dashboard": {"level": level},
            "orchestrator": {"level": level},
            "django": {"level": library_level},
            # Django warns with the path of each refused request, and a webhook's path is a secret.
            "django.request": {"level": "ERROR"},
        },
    }
