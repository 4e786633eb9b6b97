"""What a process that runs for long does first."""

# ruff: noqa: PLC0415 - the drivers for Redis are optional

import gc
import logging

from django.conf import settings
from django.db import connections

from dashboard.processes.embedded.first_start import prepare_aloud
from orchestrator.ops.outages import Condense


def start() -> None:
    if settings.HEARTH_REDIS_URL:
        from .cluster import redis

        redis.check_reachable()
    prepare_aloud()
    connections.close_all()


def spare_the_collector() -> None:
    """What is loaded by now stays, and a large stack's rows need not be gone through so often."""
    gc.freeze()
    gc.set_threshold(20_000)


def condense_outages() -> None:
    logging.getLogger("psycopg").setLevel(logging.ERROR)  # it warns of each attempt to connect
    for handler in logging.getLogger().handlers:
        handler.addFilter(Condense())
    if settings.HEARTH_REDIS_URL:
        from .cluster import redis

        redis.condense_outages()
