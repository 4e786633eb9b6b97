from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from threading import RLock

from django.db import connections, transaction

from . import neutron, nova
from .database import ALIAS
from .models import Record, Server, Tenant
from .queries import tenant_of

# Threads that queue here get their turn sooner than by SQLite's own polling.
_sqlite_lock = RLock()
_DUE = " UNION ALL ".join(
    f"SELECT 1 FROM {table._meta.db_table} WHERE tenant_id = %s AND due_at <= %s"
    for table in (Server, Record)
)


@contextmanager
def open_tenant(project_id: str, now: datetime) -> Iterator[Tenant]:
    """A project's cloud as it is at `now`, locked, and set up on first use."""
    with _turn(), transaction.atomic(ALIAS):
        if (tenant := tenant_of.first(project_id, locked=True)) is None:
            tenant, is_new = Tenant.objects.select_for_update().get_or_create(id=project_id)
            if is_new:
                neutron.provision(tenant)
        if _has_work_due(tenant, now):
            nova.tasks.catch_up(tenant, now)
            Record.catch_up(tenant, now)
        yield tenant


@contextmanager
def read_tenant(project_id: str, now: datetime) -> Iterator[Tenant]:
    """Like `open_tenant`, for a reader. It takes no write lock unless a task is due."""
    with _turn():
        found = tenant_of.first(project_id, locked=False)
        if found and not _has_work_due(found, now):
            yield found
        else:
            with open_tenant(project_id, now) as tenant:
                yield tenant


def _turn() -> AbstractContextManager[object]:
    return _sqlite_lock if connections[ALIAS].vendor == "sqlite" else nullcontext()


def _has_work_due(tenant: Tenant, now: datetime) -> bool:
    """Whether any task is due.

    Raw SQL, because every request asks and the ORM would cost more than most handlers.
    """
    database = connections[ALIAS]
    with database.cursor() as cursor:
        cursor.execute(_DUE, [tenant.id, database.ops.adapt_datetimefield_value(now)] * 2)
        return cursor.fetchone() is not None
