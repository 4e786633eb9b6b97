"""Migrates the databases at start-up, and gives a new one its first project and admin user."""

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
from dashboard.site.storage import NEW_KEY_FILE, ROTATION_INTERRUPTED, data_directory_error
from orchestrator.models import Installation, Membership, Project, Revision
from orchestrator.ops.outages import first_line

ADMIN = "admin"
ANOTHER_KEY = "This database was encrypted with another secret key. Set HEARTH_SECRET_KEY to that."


def prepare_and_print_password() -> None:
    if password := prepare():
        print(f"The user '{ADMIN}' has the password {password}  (shown only now)", flush=True)


def prepare() -> str | None:
    """Returns the admin's password, if this call generated it."""
    with (
        explain_database_errors(),
        progress("Bringing the databases up to date"),
        _lock_for_migration(),
    ):
        if connection.vendor == "sqlite":  # others may be able to read the folder
            for database in settings.DATABASES.values():
                Path(str(database["NAME"])).touch(mode=0o600)
        check_secret_key()  # first, since a migration may encrypt
        migrate()
        (settings.HEARTH_DATA_DIR / NEW_KEY_FILE).unlink(missing_ok=True)  # no row uses it
        with transaction.atomic():
            Installation.objects.get_or_create()
            return None if Project.objects.exists() else _create_project_and_admin()


def migrate() -> None:
    call_command("migrate", verbosity=0, skip_checks=True)
    call_command("migrate", "sandbox", database="sandbox", verbosity=0, skip_checks=True)


@contextmanager
def explain_database_errors() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        setting = "HEARTH_DATA_DIR" if connection.vendor == "sqlite" else "HEARTH_DATABASE_URL"
        cause = first_line(error).rstrip(".")
        raise ImproperlyConfigured(f"Cannot use the database: {cause}. Check {setting}.") from None
    except OSError as error:
        raise data_directory_error(error) from None


def _lock_for_migration() -> AbstractContextManager[object]:
    if connection.vendor == "sqlite":
        return FileLock(settings.HEARTH_DATA_DIR / "start.lock")
    from dashboard.processes.cluster.postgres.locks import migration_lock  # noqa: PLC0415 - optional

    return migration_lock()


def check_secret_key() -> None:
    """Refuses a key that cannot decrypt the database. With it, every stack operation would fail."""
    tables = connection.introspection.table_names()
    try:
        for model, column in ((Installation, "sealed"), (Revision, "content")):
            if model._meta.db_table in tables:  # an old database may lack the table
                model._default_manager.values_list(column).first()
    except InvalidToken:
        is_rotating = (settings.HEARTH_DATA_DIR / NEW_KEY_FILE).exists()
        raise ImproperlyConfigured(ROTATION_INTERRUPTED if is_rotating else ANOTHER_KEY) from None


def _create_project_and_admin() -> str | None:
    demo = Project.objects.create(name="demo")
    if User.objects.filter(username=ADMIN).exists():  # from createsuperuser
        return None
    given = read_environment().admin_password
    password = given or secrets.token_urlsafe(12)
    admin = User.objects.create_superuser(ADMIN, password=password)
    demo.memberships.create(user=admin, role=Membership.Role.OWNER)
    return None if given else password
