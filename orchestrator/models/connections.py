from collections.abc import Callable
from typing import TypeVar

from django.db import connections

from orchestrator.concurrency.work_pool import release_hooks
from orchestrator.ops.consistent_reads import end_snapshot

T = TypeVar("T")


def releasing(work: Callable[..., T], *arguments: object) -> T:
    try:
        return work(*arguments)
    finally:
        release_connections()


def release_connections() -> None:
    """Give this thread's connections back to their pools, as the end of a request does.

    Otherwise idle threads would drain a pool, and keep connections that a restart has broken.
    """
    for connection in connections.all(initialized_only=True):
        end_snapshot(connection)
        # SQLite has no pool, and is slow to open.
        if connection.vendor != "sqlite" and not connection.in_atomic_block:
            connection.close()


release_hooks.append(release_connections)
