"""`python -m tests.postgres [ARGUMENTS]` is pytest, on a PostgreSQL that it starts itself."""

import os
import subprocess
import sys

from ..support.servers import Postgres

if __name__ == "__main__":
    with Postgres() as postgres:
        environment = {**os.environ, "TEST_DATABASE_URL": postgres.url}
        status = subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment)
    sys.exit(status)
