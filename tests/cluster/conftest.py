import secrets
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from tests.browser.conftest import browser, open_tab, page  # noqa: F401
from tests.support.remote import Remote
from tests.support.served import HEARTH, Served, eventually
from tests.support.servers import Postgres, Redis


class Cluster:
    """Its processes share nothing but settings: each has a data directory of its own."""

    def __init__(self, directory, postgres, redis):
        self.postgres, self.redis, self.processes = postgres, redis, []
        self._directories = (directory / str(number) for number in count())
        self.settings = {
            "HEARTH_DATABASE_URL": postgres.url,
            "HEARTH_REDIS_URL": redis.url,
            "HEARTH_SECRET_KEY": secrets.token_hex(),
        }

    def new_process(self):
        (directory := next(self._directories)).mkdir()
        self.processes.append(process := Served(directory))
        self.settings.setdefault("HEARTH_PUBLIC_URL", process.url)
        process.environment |= self.settings
        return process

    def start(self):
        """All at once, on an empty database."""
        self.webs = [self.new_process(), self.new_process()]
        self.workers = [self.new_process(), self.new_process()]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.run, self.processes))
        self.api = Remote(self.webs[0].url)

    def run(self, process):
        role = ["web", "--port", str(process.port)] if process in self.webs else ["worker"]
        process.start(HEARTH, *role)

    def kill(self, process):
        process.process.kill()
        process.process.wait()
        self.check_log(process)

    def check_log(self, process):
        for unwanted in ("Traceback", self.postgres.password, self.redis.password):
            assert unwanted not in process.output

    def finish_commands(self):
        unfinished = "SELECT id FROM orchestrator_command WHERE progress <> 'done'"
        eventually(lambda: not self.postgres.ask(unfinished))


@pytest.fixture
def new_cluster(tmp_path):
    """PostgreSQL and Redis, but no process of Hearth's yet."""
    with Postgres() as postgres, Redis() as redis:
        cluster = Cluster(tmp_path, postgres, redis)
        yield cluster
        started = [process for process in cluster.processes if process.process]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(Served.stop, started))
        for process in started:
            cluster.check_log(process)


@pytest.fixture
def cluster(new_cluster):
    new_cluster.start()
    return new_cluster


@pytest.fixture
def served(cluster):
    """The web process that the browser uses."""
    return cluster.webs[0]
