"""The production settings, on throwaway files."""

import atexit
import os
import shutil
import tempfile

os.environ["HEARTH_DATA_DIR"] = _directory = tempfile.mkdtemp(prefix="hearth-tests-")
atexit.register(shutil.rmtree, _directory, ignore_errors=True)
os.environ["HEARTH_DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")  # from tests.postgres
os.environ["HEARTH_REDIS_URL"] = ""

from dashboard.site.settings import *  # noqa: E402, F403
from dashboard.site.settings import DATABASES  # noqa: E402

for _alias, _database in DATABASES.items():
    if os.environ["HEARTH_DATABASE_URL"]:
        _database["ENGINE"], _database["TEST"] = "tests.postgres", {"NAME": f"test_{_alias}"}
        del _database["OPTIONS"]["options"]  # the sandbox has a database here, not a schema
    else:
        _database["TEST"] = {"NAME": f"{_database['NAME']}.test"}
        _database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # no test cuts the power

WHITENOISE_AUTOREFRESH = True  # else each test client would list every static file first
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
