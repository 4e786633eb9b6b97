from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.db import connection

from ...site.cluster import SANDBOX_SCHEMA


@contextmanager
def setting_up() -> Iterator[None]:
    """Lets one process of the cluster migrate at a time. The lock ends with its connection.

    That one is not from the pool, which would hide why a server refuses, and say it timed out.
    """
    parameters = connection.get_connection_params()
    with connection.wrap_database_errors, psycopg.connect(**parameters, autocommit=True) as own:
        own.execute("SELECT pg_advisory_lock(hashtext('hearth.start'))")
        own.execute(f"CREATE SCHEMA IF NOT EXISTS {SANDBOX_SCHEMA}")
        yield
