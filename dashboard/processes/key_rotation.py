"""Re-encrypts every stored secret with a new secret key.

All rows change in one transaction, so the database is never under a mix of keys. The new key is
saved before that transaction, and a rotation reads with both keys. So running it again finishes
one that was interrupted at any point.
"""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.exceptions import ImproperlyConfigured
from django.db import connection, models, router

from dashboard.site import storage
from dashboard.site.environment import read_environment
from orchestrator.models import fields
from orchestrator.models.files import renew_digests
from orchestrator.models.locking import writing

from .databases import check_secret_key, explain_database_errors, migrate

ROWS_AT_ONCE = 100


def rotate() -> int:
    """Returns how many values were re-encrypted."""
    old, pending = settings.SECRET_KEY, settings.HEARTH_DATA_DIR / storage.NEW_KEY_FILE
    environment = read_environment()
    new = environment.new_secret_key
    with explain_database_errors(), _exclusive_access():
        if is_in_file := not environment.secret_key:
            new = storage.read_key(pending) or new or storage.new_key()
        if new in ("", old):
            raise ImproperlyConfigured(
                "Set HEARTH_NEW_SECRET_KEY to a new key, and leave HEARTH_SECRET_KEY as it was."
                " Make one with `openssl rand -hex 32`, and store it safely first."
            )
        _use_keys(old, new)
        check_secret_key()
        migrate()
        if is_in_file:
            storage.write_key(pending, new)
        _use_keys(new, old)
        with writing():
            count = sum(map(_reencrypt, encrypted_columns()))
            renew_digests()
            Session.objects.all().delete()  # the old key signed them
        if is_in_file:
            storage.move(pending, pending.with_name(storage.KEY_FILE))
        _erase_old_values()
    return count


def _use_keys(to_write: str, also_to_read: str) -> None:
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = to_write, [also_to_read]
    fields.cipher.cache_clear()


def encrypted_columns() -> list["models.Field[Any, Any]"]:
    ours = (it for it in apps.get_models() if router.db_for_write(it) == connection.alias)
    columns = (field for model in ours for field in model._meta.local_concrete_fields)
    return [it for it in columns if isinstance(it, fields.SealedJSONField)]


def _reencrypt(field: Any) -> int:
    """Works on the column's raw text, so that values without a secret are not rewritten."""
    quote, meta = connection.ops.quote_name, field.model._meta
    table, key, column = map(quote, (meta.db_table, meta.pk.column, field.column))
    ids, count = list(field.model._base_manager.values_list("pk", flat=True)), 0
    with connection.cursor() as cursor:
        for start in range(0, len(ids), ROWS_AT_ONCE):
            batch = ids[start : start + ROWS_AT_ONCE]
            some = [meta.pk.get_db_prep_value(it, connection) for it in batch]
            slots = ", ".join(["%s"] * len(some))
            cursor.execute(f"SELECT {key}, {column} FROM {table} WHERE {key} IN ({slots})", some)
            changes = [
                (reencrypted, row_id)
                for row_id, text in cursor.fetchall()
                if (reencrypted := field.get_prep_value(field.from_db_value(text))) != text
            ]
            cursor.executemany(f"UPDATE {table} SET {column} = %s WHERE {key} = %s", changes)
            count += len(changes)
    return count


def _erase_old_values() -> None:
    """SQLite keeps overwritten values in its free pages, where the old key could decrypt them."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _exclusive_access() -> Iterator[None]:
    """Refuses while Hearth is running, since its processes would keep writing with the old key."""
    try:
        fcntl.flock(settings.HEARTH_DATA_LOCK, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise ImproperlyConfigured(
            f"Hearth is using {settings.HEARTH_DATA_DIR}. Stop it first."
        ) from None
    with _exclusive_postgres_access() if connection.vendor == "postgresql" else nullcontext():
        if "django_migrations" not in connection.introspection.table_names():
            raise ImproperlyConfigured("The database holds no data of Hearth's.")
        yield


def _exclusive_postgres_access() -> AbstractContextManager[None]:
    from .cluster.postgres.locks import exclusive_access  # noqa: PLC0415 - optional

    return exclusive_access()
