"""For `hearth rehearse`, whose data directory is thrown away: no pages, and nothing durable."""

from .settings import *  # noqa: F403
from .settings import DATABASES, LOGGING

INSTALLED_APPS = [
    "orchestrator",
    "orchestrator.sandbox",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
]
MIGRATION_MODULES = dict.fromkeys(("orchestrator", "sandbox", "auth", "contenttypes", "sessions"))
LOGGING["loggers"]["orchestrator"]["level"] = "WARNING"  # it prints a report of its own

for _database in DATABASES.values():
    _database["OPTIONS"]["init_command"] = "PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF"
