from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from dashboard.site.cluster import SANDBOX_SCHEMA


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


@contextmanager
def alone() -> Iterator[None]:
    """Refuses while another process of Hearth's is connected, and keeps new ones waiting.

    Call it before this process has connected, since it goes by the connections' name.
    """
    name = connection.settings_dict["OPTIONS"]["application_name"]
    for database in settings.DATABASES.values():
        database["OPTIONS"]["application_name"] = f"alone: {name}"
    with setting_up():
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
