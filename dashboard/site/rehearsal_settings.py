"""Settings for `hearth rehearse`, which serves no pages and throws its databases away."""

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
LOGGING["loggers"]["orchestrator"]["level"] = "WARNING"  # the command prints its own report

for _database in DATABASES.values():
    _database["OPTIONS"]["init_command"] = "PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF"
