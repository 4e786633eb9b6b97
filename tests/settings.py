"""The production settings, on throwaway files."""

import atexit
import os
import shutil
import tempfile

os.environ["HEARTH_DATA_DIR"] = _directory = tempfile.mkdtemp(prefix="hearth-tests-")
atexit.register(shutil.rmtree, _directory, ignore_errors=True)

from dashboard.site.settings import *  # noqa: E402, F403
from dashboard.site.settings import DATABASES  # noqa: E402

for _database in DATABASES.values():
    _database["TEST"] = {"NAME": f"{_database['NAME']}.test"}
    _database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # no test cuts the power

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
