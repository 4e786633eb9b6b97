"""Cluster-wide locks in PostgreSQL, for migrations and key rotation."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from dashboard.site.cluster import SANDBOX_SCHEMA


@contextmanager
def migration_lock() -> Iterator[None]:
    """Lets one process of the cluster migrate at a time. The lock ends with its connection.

    The connection is not from the pool, which reports every failure to connect as a timeout.
    """
    parameters = connection.get_connection_params()
    with connection.wrap_database_errors, psycopg.connect(**parameters, autocommit=True) as own:
        own.execute("SELECT pg_advisory_lock(hashtext('hearth.start'))")
        own.execute(f"CREATE SCHEMA IF NOT EXISTS {SANDBOX_SCHEMA}")
        yield


@contextmanager
def exclusive_access() -> Iterator[None]:
    """Refuses if another Hearth process is connected, and makes new ones wait.

    Call it before this process connects: it recognises Hearth by the connections' application_name.
    """
    name = connection.settings_dict["OPTIONS"]["application_name"]
    for database in settings.DATABASES.values():
        database["OPTIONS"]["application_name"] = f"alone: {name}"
    with migration_lock():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT count(*) FROM pg_stat_activity"
                " WHERE datname = current_database() AND application_name = %s",
                [name],
            )
            if cursor.fetchone() != (0,):
                raise ImproperlyConfigured(
                    "Hearth is using the database. Stop every web process and worker first."
                )
        yield
