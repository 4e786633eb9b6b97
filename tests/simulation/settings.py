"""Databases in memory, so that each process has its own and a copy costs nothing."""

import tests.settings  # noqa: F401 - for its throwaway data directory

# isort: split
from dashboard.site.rehearsal_settings import *  # noqa: F403

DATABASES = {
    alias: {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
    for alias in ("default", "sandbox")
}
LOGGING_CONFIG = None

# The feed, which the checker follows as a page would, links to the dashboard's pages.
ROOT_URLCONF = "dashboard.urls"
INSTALLED_APPS += ["dashboard"]  # noqa: F405
MIGRATION_MODULES["dashboard"] = None  # noqa: F405
