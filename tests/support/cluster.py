"""`hearth web` and `hearth worker` processes around a PostgreSQL and a Redis."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from .served import HEARTH, Served, eventually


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

    def start(self, webs=2, workers=2):
        """All at once, on an empty database."""
        self.webs = [self.new_process() for _ in range(webs)]
        self.workers = [self.new_process() for _ in range(workers)]
        self.run_all()

    def run_all(self):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.run, self.processes))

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

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    def stop(self):
        started = [process for process in self.processes if process.process]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(Served.stop, started))
        for process in started:
            self.check_log(process)
