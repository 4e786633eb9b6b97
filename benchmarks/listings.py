"""What many stacks of one server cost a `hearth serve`, idle or waiting for the cloud."""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import click

from . import designs
from .api import Api, expect, timed
from .designs import new_stacks
from .filling import fill
from .processes import Served, new_settings, serve

INTERVAL = 60
"""The default of HEARTH_LOOK_SECONDS."""
CHANGED = 20
"""How many servers change at the end, to show that their stacks notice."""
_NOW = "strftime('%Y-%m-%d %H:%M:%f', 'now')"


@dataclass
class Data:
    """A Hearth's data directory, read and changed behind its back."""

    settings: dict[str, str]

    def sql(self, statement: str, database: str = "hearth") -> Any:
        """Returns the first value of the result, if there is one."""
        path = Path(self.settings["HEARTH_DATA_DIR"], f"{database}.sqlite3")
        with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
            return next(iter(connection.execute(statement).fetchall()), [None])[0]

    def count(self, table: str, condition: str) -> int:
        return int(self.sql(f"SELECT count(*) FROM orchestrator_{table} WHERE {condition}"))

    def change_servers(self, changes: str, status: str) -> None:
        some = f"SELECT id FROM sandbox_server WHERE status = '{status}' ORDER BY uuid"
        some += f" LIMIT {CHANGED}"
        self.sql(f"UPDATE sandbox_server SET {changes} WHERE id IN ({some})", "sandbox")

    @property
    def leases(self) -> int:
        return int(self.sql("SELECT sum(fence) FROM orchestrator_control"))

    @property
    def requests(self) -> Counter[str]:
        lines = Path(self.settings["HEARTH_DATA_DIR"], "requests").read_text().splitlines()
        return Counter(map(_kind_of_request, lines))


def _kind_of_request(line: str) -> str:
    if "?limit=" not in line:
        return "of single stacks"
    collection = "ports" if "/ports" in line else "servers"
    return f"for changed {collection}" if "changes-since" in line else f"for all {collection}"


@contextmanager
def new_data(**more: str) -> Iterator[Data]:
    counting = {"DJANGO_SETTINGS_MODULE": "benchmarks.counting", "PYTHONPATH": str(Path.cwd())}
    with new_settings() as settings:
        yield Data(settings | counting | more)


@contextmanager
def measured(what: str, hearth: Served, data: Data) -> Iterator[None]:
    began, cpu = time.perf_counter(), hearth.usage.cpu_seconds()
    requests, leases = data.requests, data.leases
    yield
    seconds, cpu = time.perf_counter() - began, hearth.usage.cpu_seconds() - cpu
    click.echo(f"{what}: {seconds:.0f} s, {cpu:.1f} s of CPU, {cpu / seconds:.3f} cores")
    click.echo(f"  {data.leases - leases:,} leases, {hearth.usage.mebibytes():.0f} MiB")
    for kind, number in sorted((data.requests - requests).items()):
        click.echo(f"  {number:,} requests {kind}")


def until(check: Callable[[], object], seconds: float = 900) -> None:
    give_up = time.monotonic() + seconds
    while not check():
        if time.monotonic() > give_up:
            raise click.ClickException("Hearth did not keep up.")
        time.sleep(0.5)


def _create(api: Api, design: designs.Design) -> None:
    api.drive(new_stacks(1), partial(api.create, body=design.body()), "CREATE")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--stacks", default=10_000, show_default=True)
@click.option("--projects", default=1, show_default=True)
@click.option("--minutes", default=2, show_default=True, help="10 takes in a full listing.")
def idle(stacks: int, projects: int, minutes: int) -> None:
    """Let the stacks be scanned every minute, and then stop a few of their servers."""
    with new_data() as data:
        with serve(data.settings) as hearth:
            _create(hearth.api(), designs.one_server())
        fill(data.settings, stacks, projects)
        # Listings of changes overlap by 10 s, so the second pass would list new servers again.
        data.sql("UPDATE sandbox_server SET updated_at = datetime('now', '-1 hour')", "sandbox")
        first_passes = f"(project_id, due_at) SELECT id, {_NOW} FROM orchestrator_project"
        monitors = "UPDATE orchestrator_driftmonitor SET"
        data.sql(f"{monitors} tried_at = {_NOW}")
        data.sql(f"INSERT OR REPLACE INTO orchestrator_driftpass {first_passes}")
        with serve(data.settings) as hearth:
            with measured("The first pass, which lists everything", hearth, data):
                until(lambda: not data.count("driftmonitor", "digest IS NULL"))
            data.sql(f"{monitors} due_at = NULL")  # as if each had had its first scan
            time.sleep(2)
            since = data.sql(f"SELECT {_NOW}")
            with measured(f"{stacks:,} idle stacks", hearth, data):
                time.sleep(minutes * INTERVAL - 1)
                recent = f"scanned_at > datetime('{since}', '+{(minutes - 1) * INTERVAL} seconds')"
                until(lambda: data.count("driftmonitor", recent) == stacks, INTERVAL / 2)
            expect("number of drifted stacks", data.count("stack", "health LIKE '%drifted%'"), 0)
            data.change_servers(f"status = 'SHUTOFF', updated_at = {_NOW}", "ACTIVE")
            with measured(f"Until {CHANGED} stopped servers show as drift", hearth, data):
                until(lambda: data.count("stack", "health LIKE '%drifted%'") == CHANGED, 90)


@main.command()
@click.option("--stacks", default=5000, show_default=True)
@click.option("--seconds", default=40, show_default=True, help="How long to measure for.")
def waiting(stacks: int, seconds: int) -> None:
    """Let the stacks wait for servers that build, create others beside them, and finish a few."""
    with new_data() as data:
        with serve(data.settings) as hearth:
            api, small = hearth.api(), designs.independent(10)
            _create(api, designs.one_server())  # which sets the sandbox up
            alone = [timed(partial(_create, api, small)) for _ in range(10)]
        data.sql("UPDATE orchestrator_stack SET name = 'copy-' || id")  # so that none is copied
        data.sql("UPDATE sandbox_tenant SET build_seconds = 86400", "sandbox")
        building = "state = 'IN_PROGRESS' AND reason = 'Build: scheduling'"
        with serve(data.settings) as hearth:
            hearth.api().create(new_stacks(1)[0], designs.one_server().body())
            until(lambda: data.count("resource", building))
        others = data.count("stack", "1") - 1
        fill(data.settings, stacks + others)
        with serve(data.settings) as hearth:
            with measured("Taking them all over after a start", hearth, data):
                until(partial(_is_calm, data, stacks))
            with measured(f"{stacks:,} waiting stacks", hearth, data):
                time.sleep(seconds)
            expect("number of servers that still build", data.count("resource", building), stacks)
            api = hearth.api()
            beside = [timed(partial(_create, api, small)) for _ in range(10)]
            data.change_servers(f"task = 'spawning', due_at = {_NOW}", "BUILD")
            left = partial(data.count, "stack", "state = 'IN_PROGRESS'")
            took = timed(lambda: until(lambda: left() == stacks - CHANGED))
            expect("number of failed stacks", data.count("stack", "state = 'FAILED'"), 0)
    click.echo(f"{CHANGED} stacks completed within {took:.1f} s of their servers")
    for name, times in (("alone", alone), ("beside them", beside)):
        click.echo(f"A stack of 10, {name}: median {median(times):.2f} s, worst {max(times):.2f}")


def _is_calm(data: Data, stacks: int) -> bool:
    """Whether no backlog is left, and the stacks have stopped polling for themselves."""
    before = data.leases
    time.sleep(5)
    overdue = data.count("control", f"due_at < {_NOW}")
    return max(overdue, data.leases - before) < 25 + stacks / 100


if __name__ == "__main__":
    main()
