"""Start-up steps that web processes and workers share."""

# ruff: noqa: PLC0415 - the drivers for Redis are optional, and few commands need the SDK

import gc
import logging

from django.conf import settings
from django.db import connections
from django.urls import get_resolver
from django.utils import timezone

from dashboard.processes.databases import prepare_and_print_password
from orchestrator.ops.outages import Condense
from orchestrator.runtime.production import connector


def start() -> None:
    if settings.HEARTH_REDIS_URL:
        from .cluster import redis

        redis.check_reachable()
    tune_garbage_collector()
    prepare_and_print_password()
    connections.close_all()
    warm_up()


def warm_up() -> None:
    """Loads what the first request or command would otherwise wait for."""
    get_resolver().reverse_dict  # noqa: B018 - it imports the views, and compiles their patterns
    connector(timezone.now)("", None)  # openstacksdk and its plug-ins; this sends no request
    tune_garbage_collector()


def close_databases() -> None:
    """Closes every connection and pool, with its threads. They open again when they are needed."""
    for connection in connections.all():
        connection.close()
        if hasattr(connection, "close_pool"):
            connection.close_pool()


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
