"""Brings the databases up to date, and furnishes new ones."""

import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from filelock import FileLock

from dashboard.processes.progress import progress
from dashboard.site.environment import read_environment
from dashboard.site.storage import NEW_KEY_FILE, ROTATION_CUT_SHORT, unusable
from orchestrator.models import Installation, Project, Revision
from orchestrator.ops.outages import first_line

ADMIN = "admin"
ANOTHER_KEY = "This database was encrypted with another secret key. Set HEARTH_SECRET_KEY to that."


def prepare_aloud() -> None:
    if password := prepare():
        print(f"The user '{ADMIN}' has the password {password}  (shown only now)", flush=True)


def prepare() -> str | None:
    """Returns the admin's password, if it had to make one up."""
    with (
        database_faults_explained(),
        progress("Bringing the databases up to date"),
        _one_at_a_time(),
    ):
        if connection.vendor == "sqlite":  # it holds sessions, and the folder may be open
            for database in settings.DATABASES.values():
                Path(str(database["NAME"])).touch(mode=0o600)
        check_secret_key()  # first, since a migration may encrypt
        migrate()
        (settings.HEARTH_DATA_DIR / NEW_KEY_FILE).unlink(missing_ok=True)  # it never came into use
        with transaction.atomic():
            Installation.objects.get_or_create()
            return None if Project.objects.exists() else _populate()


def migrate() -> None:
    for alias in settings.DATABASES:
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)


@contextmanager
def database_faults_explained() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        setting = "HEARTH_DATA_DIR" if connection.vendor == "sqlite" else "HEARTH_DATABASE_URL"
        cause = first_line(error).rstrip(".")
        raise ImproperlyConfigured(f"Cannot use the database: {cause}. Check {setting}.") from None
    except OSError as error:
        raise unusable(error) from None


def _one_at_a_time() -> AbstractContextManager[object]:
    if connection.vendor == "sqlite":
        return FileLock(settings.HEARTH_DATA_DIR / "start.lock")
    from dashboard.processes.cluster.postgres.setup import setting_up  # noqa: PLC0415 - its drivers are optional

    return setting_up()


def check_secret_key() -> None:
    """With another key, this process would fail every stack that it touched."""
    tables = connection.introspection.table_names()
    try:
        for model, column in ((Installation, "sealed"), (Revision, "content")):
            if model._meta.db_table in tables:  # the data may be older than either
                model._default_manager.values_list(column).first()
    except InvalidToken:
        is_rotating = (settings.HEARTH_DATA_DIR / NEW_KEY_FILE).exists()
        raise ImproperlyConfigured(ROTATION_CUT_SHORT if is_rotating else ANOTHER_KEY) from None


def _populate() -> str | None:
    demo = Project.objects.create(name="demo")
    if User.objects.filter(username=ADMIN).exists():  # from createsuperuser
        return None
    given = read_environment().admin_password
    password = given or secrets.token_urlsafe(12)
    demo.memberships.create(user=User.objects.create_superuser(ADMIN, password=password))
    return None if given else password
