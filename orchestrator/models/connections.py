from collections.abc import Callable
from typing import TypeVar

from django.db import connections

T = TypeVar("T")


def releasing(work: Callable[..., T], *arguments: object) -> T:
    """Do some work, and give this thread's connections back to their pools, as a request does.

    Otherwise idle threads would drain a pool, and keep connections that a restart has broken.
    """
    try:
        return work(*arguments)
    finally:
        for connection in connections.all(initialized_only=True):
            if connection.vendor != "sqlite":  # it has no pool, and is slow to open
                connection.close()
