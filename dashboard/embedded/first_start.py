"""Brings the databases up to date, and furnishes new ones."""

import os
import secrets
from contextlib import AbstractContextManager
from pathlib import Path

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from filelock import FileLock

from orchestrator.models import Installation, Project, Revision
from orchestrator.outages import first_line

from ..progress import progress
from ..site.storage import unusable

ADMIN = "admin"


def prepare_aloud() -> None:
    if password := prepare():
        print(f"The user '{ADMIN}' has the password {password}  (shown only now)", flush=True)


def prepare() -> str | None:
    """Returns the admin's password, if it had to make one up."""
    try:
        with progress("Bringing the databases up to date"), _one_at_a_time():
            for alias, database in settings.DATABASES.items():
                if connection.vendor == "sqlite":  # it holds sessions, and the folder may be open
                    Path(str(database["NAME"])).touch(mode=0o600)
                call_command("migrate", database=alias, verbosity=0, skip_checks=True)
            with transaction.atomic():
                _check_secret_key()
                return None if Project.objects.exists() else _furnish()
    except DatabaseError as error:
        setting = "HEARTH_DATA_DIR" if connection.vendor == "sqlite" else "HEARTH_DATABASE_URL"
        cause = first_line(error).rstrip(".")
        raise ImproperlyConfigured(f"Cannot use the database: {cause}. Check {setting}.") from None
    except OSError as error:
        raise unusable(error) from None


def _one_at_a_time() -> AbstractContextManager[object]:
    if connection.vendor == "sqlite":
        return FileLock(settings.HEARTH_DATA_DIR / "start.lock")
    from ..cluster.postgres.setup import setting_up  # noqa: PLC0415 - its drivers are optional

    return setting_up()


def _check_secret_key() -> None:
    """With another key, this process would fail every stack that it touched."""
    try:
        Revision.objects.first()  # the data may be older than the row below
        Installation.objects.get_or_create()
    except InvalidToken:
        raise ImproperlyConfigured(
            "This database was encrypted with another secret key. Set HEARTH_SECRET_KEY to that."
        ) from None


def _furnish() -> str | None:
    demo = Project.objects.create(name="demo")
    if User.objects.filter(username=ADMIN).exists():  # from createsuperuser
        return None
    given = os.environ.get("HEARTH_ADMIN_PASSWORD")
    password = given or secrets.token_urlsafe(12)
    demo.memberships.create(user=User.objects.create_superuser(ADMIN, password=password))
    return None if given else password
