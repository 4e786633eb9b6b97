"""Start-up steps that web processes and workers share."""

# ruff: noqa: PLC0415 - the drivers for Redis are optional

import gc
import logging

from django.conf import settings
from django.db import connections

from dashboard.processes.databases import prepare_and_print_password
from orchestrator.ops.outages import Condense


def start() -> None:
    if settings.HEARTH_REDIS_URL:
        from .cluster import redis

        redis.check_reachable()
    prepare_and_print_password()
    connections.close_all()


def tune_garbage_collector() -> None:
    """Exempts all that is loaded so far, and collects less often: large stacks have many rows."""
    gc.freeze()
    gc.set_threshold(20_000)


def condense_outages() -> None:
    """Logs a database or Redis outage as an occasional line, instead of many tracebacks."""
    logging.getLogger("psycopg").setLevel(logging.ERROR)  # it warns of each attempt to connect
    for handler in logging.getLogger().handlers:
        handler.addFilter(Condense())
    if settings.HEARTH_REDIS_URL:
        from .cluster import redis

        redis.condense_outages()
