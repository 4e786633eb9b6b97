"""Brings the data directory up to date, and furnishes a new one."""

import os
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import transaction
from filelock import FileLock

from orchestrator.models import Project

ADMIN = "admin"


def prepare() -> str | None:
    """Returns the admin's password, if it had to make one up."""
    with FileLock(settings.HEARTH_DATA_DIR / "start.lock"):
        for alias in settings.DATABASES:
            call_command("migrate", database=alias, verbosity=0, skip_checks=True)
        with transaction.atomic():
            return None if Project.objects.exists() else _furnish()


def _furnish() -> str | None:
    demo = Project.objects.create(name="demo")
    if User.objects.filter(username=ADMIN).exists():  # from createsuperuser
        return None
    given = os.environ.get("HEARTH_ADMIN_PASSWORD")
    password = given or secrets.token_urlsafe(12)
    demo.memberships.create(user=User.objects.create_superuser(ADMIN, password=password))
    return None if given else password
