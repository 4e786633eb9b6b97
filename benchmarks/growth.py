"""What stored stacks and revisions cost the next request. Each command starts its own Hearth."""

import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import click

from . import designs
from .api import Api, Stack, expect, timed, wait_until
from .designs import Design, new_stacks
from .filling import fill
from .processes import Served, Usage, new_settings, running, serve

NO_SCANS = {"HEARTH_LOOK_SECONDS": "0"}
CREATES_AT_ONCE = 20
PAGE = 50
IDLE_SECONDS = 20

Requests = dict[str, Callable[[], object]]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--stacks", default=10_000, show_default=True)
@click.option("--runs", default=5, show_default=True)
def create(stacks: int, runs: int) -> None:
    """Create stacks of one server in an empty project, and then in a full one."""
    with new_settings() as settings, serve(settings | NO_SCANS) as hearth:
        _made(hearth.api(), designs.one_server())
        click.echo(f"{'stacks':>8}{'accepted ms':>13}{'CPU ms':>8}")
        costs = []
        for size in (1, stacks):
            fill(settings, size)
            samples = [_create_some(hearth) for _ in range(runs)]
            accepted, cpu = map(median, zip(*samples, strict=True))
            click.echo(f"{size:8,}{1000 * accepted:13.1f}{1000 * cpu:8.1f}")
            costs.append(cpu)
    click.echo(f"The last costs {costs[1] / costs[0]:.2f} times the CPU of the first.")


def _create_some(hearth: Served) -> tuple[float, float]:
    """The seconds until a create is accepted, and those of CPU that it takes to complete."""
    api, design = hearth.api(), designs.one_server()
    with api.deleting_afterwards(stacks := new_stacks(CREATES_AT_ONCE)):
        before = hearth.usage.cpu_seconds()
        accepted = [timed(partial(api.create, it, design.body())) for it in stacks]
        time.sleep(4)  # the servers build for two seconds, and asking would add to the cost
        api.drive(stacks, lambda _: None, "CREATE")
        cpu = hearth.usage.cpu_seconds() - before
        design.check(api, stacks[-1])
    return median(accepted), cpu / len(stacks)


@main.command()
@click.option("--databases", required=True, nargs=2, metavar="URL URL", help="Two empty ones.")
@click.option("--redis", required=True, nargs=2, metavar="URL URL")
@click.option("--stacks", default=100_000, show_default=True)
@click.option("--projects", default=1000, show_default=True)
@click.option("--runs", default=21, show_default=True)
def cluster(databases: list[str], redis: list[str], stacks: int, projects: int, runs: int) -> None:
    """Send requests in turn to a cluster that has one project, and to one that has many."""
    with (
        _cluster(databases[0], redis[0], stacks // projects, 1) as (alone, lone_worker),
        _cluster(databases[1], redis[1], stacks, projects) as (among, worker),
    ):
        click.echo(f"{'ms':32}{'alone':>8}{'among':>8}{'ratio':>7}")
        for name in alone:
            pairs = [(timed(alone[name]), timed(among[name])) for _ in range(runs)]
            _compare(name, *map(median, zip(*pairs, strict=True)))
        before = [it.cpu_seconds() for it in (lone_worker, worker)]
        time.sleep(IDLE_SECONDS)
        after = [it.cpu_seconds() for it in (lone_worker, worker)]
        used = ((late - early) / IDLE_SECONDS for early, late in zip(before, after, strict=True))
        _compare("an idle worker's CPU a second", *used)


def _compare(name: str, alone: float, among: float) -> None:
    click.echo(f"{name:32}{1000 * alone:8.1f}{1000 * among:8.1f}{among / alone:7.2f}")


@contextmanager
def _cluster(
    database: str, redis: str, stacks: int, projects: int
) -> Iterator[tuple[Requests, Usage]]:
    """Start a web process and a worker. Yields the requests to time, and the worker's usage."""
    shared = {"HEARTH_DATABASE_URL": database, "HEARTH_REDIS_URL": redis, **NO_SCANS}
    shared["HEARTH_SECRET_KEY"] = secrets.token_hex()
    with (
        new_settings() as own,
        serve(settings := own | shared, "web") as web,
        running(settings | {"HEARTH_PUBLIC_URL": web.url}, "worker") as (_, worker),
    ):
        _made(web.api(), designs.one_server())
        fill(settings, stacks, projects)
        metrics = web.session().get(f"{web.url}/metrics").text.splitlines()
        counts = (float(it.split()[-1]) for it in metrics if it.startswith("hearth_stacks{"))
        expect("number of stacks", sum(counts), stacks)
        yield _requests(web, stacks // projects), Usage([worker])


def _requests(web: Served, stacks: int) -> Requests:
    api, browser, (project_id, _) = web.api(), web.session(), web.sign_in()

    def page(path: str, text: str) -> None:
        expect(f"page {path}", text in browser.get(web.url + path).text, True)

    def listing(length: int, **query: object) -> None:
        expect("length of the list", len(api.get("/stacks", **query)["stacks"]), length)

    group = _made(api, designs.scaling_group(1))
    return {
        "the API's list": partial(listing, stacks + 1),
        f"the API's list, a page of {PAGE}": partial(listing, min(PAGE, stacks + 1), limit=PAGE),
        "the dashboard's list": partial(page, f"/projects/{project_id}/", "copy-"),
        "a signal": partial(_grow, api, group),
        "a create": partial(_made, api, designs.independent(10)),
        "a superuser's overview": partial(page, "/", "demo"),
        "a scrape": partial(page, "/metrics", "hearth_stacks"),
    }


def _grow(api: Api, stack: Stack) -> None:
    """Signal for one more member, and wait until the group has it."""
    events = partial(api.get, f"{stack.path}/events")
    last = events(sort_dir="desc", limit=1)["events"][0]["id"]
    api.send("POST", f"{stack.path}/resources/grow/signal", {})
    done = {"resource_name": "group", "resource_status": "COMPLETE"}
    wait_until(lambda: events(sort_dir="asc", marker=last, limit=1, **done)["events"])


@main.command()
@click.option("--updates", "count", default=500, show_default=True)
@click.option("--kilobytes", default=50, show_default=True, help="Of the file that never changes.")
def updates(count: int, kilobytes: int) -> None:
    """Update one parameter of a stack many times, and measure what the database stores."""
    design = designs.with_file(secrets.token_hex(kilobytes * 500))
    with new_settings() as settings, serve(settings) as hearth:
        stack = _made(api := hearth.api(), design)
        before = _table_bytes(settings)
        for number in range(count):
            update = partial(api.send, "PUT", stack.path, design.body(str(number)))
            api.drive([stack], lambda _: update(), "UPDATE")  # noqa: B023 - it is called at once
        design.check(api, stack, str(count - 1))
        expect("files", api.get(f"{stack.path}/files"), design.files)
        grown = {name: it - before.get(name, 0) for name, it in _table_bytes(settings).items()}
    for name, size in grown.items():
        if size:
            click.echo(f"{size / 1000:10,.0f} KB  {name}")
    click.echo(f"{sum(grown.values()) / 1000:10,.0f} KB  in all, for {count:,} updates")


def _table_bytes(settings: dict[str, str]) -> dict[str, int]:
    """Each table's pages, with those of its indexes."""
    query = "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) GROUP BY 1"
    with closing(sqlite3.connect(Path(settings["HEARTH_DATA_DIR"], "hearth.sqlite3"))) as data:
        return dict(data.execute(query))


def _made(api: Api, design: Design) -> Stack:
    api.drive(stacks := new_stacks(1), partial(api.create, body=design.body()), "CREATE")
    return stacks[0]


if __name__ == "__main__":
    main()
