"""What a silent cloud or a flood costs another project, and an endless request the server."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from statistics import median
from threading import Event

import click
import requests

from . import designs
from .api import Api, expect, timed, wait_until
from .designs import Design, new_stacks
from .filling import fill
from .processes import MIB, fresh_hearth, new_settings, serve
from .silent_cloud import PROJECT, silent_project

WORK = {"a server": designs.one_server(), "a chain of 50": designs.chain(50)}
PLAN_THAT_ASKS_THE_CLOUD = {
    "stack_name": "planned",
    "template": {
        "heat_template_version": "2018-08-31",
        "parameters": {
            "flavor": {"type": "string", "constraints": [{"custom_constraint": "nova.flavor"}]}
        },
    },
    "parameters": {"flavor": "m1.tiny"},
}


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--mebibytes", default=300, show_default=True)
def body(mebibytes: int) -> None:
    """Send a long body in chunks, without signing in."""
    with fresh_hearth() as hearth:
        send = partial(requests.post, f"{hearth.url}/accounts/login/")
        _create(hearth.api(), designs.chain(2))  # by then both processes have loaded their code
        before = hearth.usage.peak_mebibytes()
        expect("status", send(b" " * MIB for _ in range(mebibytes)).status_code, 413)
        growth = hearth.usage.peak_mebibytes() - before
    click.echo(f"A body of {mebibytes:,} MiB raised the peak memory by {growth:.1f} MiB.")


@main.command()
@click.option("--stacks", default=100, show_default=True, help="On the silent cloud.")
@click.option("--planners", default=4, show_default=True, help="Clients that keep asking it.")
@click.option("--runs", default=15, show_default=True)
def cloud(stacks: int, planners: int, runs: int) -> None:
    """Create stacks in one project, alone and then beside a project on a silent cloud."""
    with new_settings() as settings, serve(settings) as hearth, silent_project(settings) as fake:
        api, silent = hearth.api(), hearth.api(PROJECT)
        _measure(api, 1)  # which loads the code
        alone = _measure(api, runs)
        with ThreadPoolExecutor(20) as threads:
            start = partial(silent.create, body=designs.one_server().body())
            list(threads.map(start, new_stacks(stacks)))
        wait_until(lambda: len(fake.unanswered) >= stacks)
        plan = partial(silent.send, "POST", "/stacks/preview", PLAN_THAT_ASKS_THE_CLOUD)
        with _repeating(plan, planners):
            beside = _measure(api, runs)
        statuses = [it["stack_status"] for it in silent.get("/stacks")["stacks"]]
        expect("statuses on the silent cloud", statuses, ["CREATE_IN_PROGRESS"] * stacks)
        fake.closing.set()  # or the stop would wait for its calls to time out
    _compare(alone, beside)


@main.command()
@click.option("--stacks", default=400, show_default=True, help="That the flood creates.")
@click.option("--members", default=200, show_default=True, help="Of each of those stacks.")
@click.option("--runs", default=7, show_default=True)
def flood(stacks: int, members: int, runs: int) -> None:
    """Create stacks in one project, alone and then behind the backlog of another."""
    with new_settings() as settings, serve(settings) as hearth:
        _measure(api := hearth.api(), 1)  # which loads the code
        fill(settings, stacks=0, projects=2)
        alone, flooder = _measure(api, runs), hearth.api("project-1")

        def backlog() -> int:
            waiting = flooder.get("/stacks", status="IN_PROGRESS", limit=1, with_count=True)
            return int(waiting["count"])

        with ThreadPoolExecutor(20) as threads:
            start = partial(flooder.create, body=designs.scaling_group(members).body())
            list(threads.map(start, new_stacks(stacks)))
        first, rounds = backlog(), list[dict[str, list[float]]]()
        while len(rounds) < runs and backlog():
            rounds.append(_measure(api, 1))
        click.echo(f"The backlog went from {first} stacks to {backlog()}, in {len(rounds)} runs.")
    expect("whether there was a backlog", bool(rounds), True)
    _compare(alone, {name: [it[name][0] for it in rounds] for name in WORK})


def _compare(alone: dict[str, list[float]], beside: dict[str, list[float]]) -> None:
    click.echo(f"{'':16}{'alone s':>9}{'worst':>7}{'beside s':>10}{'worst':>7}{'ratio':>7}")
    for name in WORK:
        usual, now = median(alone[name]), median(beside[name])
        figures = (usual, max(alone[name]), now, max(beside[name]), now / usual)
        click.echo("{:16}{:9.3f}{:7.2f}{:10.3f}{:7.2f}{:7.2f}".format(name, *figures))


def _measure(api: Api, runs: int) -> dict[str, list[float]]:
    rounds = [{name: _create(api, it) for name, it in WORK.items()} for _ in range(runs)]
    return {name: [it[name] for it in rounds] for name in WORK}


def _create(api: Api, design: Design) -> float:
    with api.deleting_afterwards(stacks := new_stacks(1)):
        took = timed(lambda: api.drive(stacks, partial(api.create, body=design.body()), "CREATE"))
        design.check(api, stacks[0])
    return took


@contextmanager
def _repeating(request: Callable[[], object], clients: int) -> Iterator[None]:
    """Each client sends it again a second after its answer."""
    done = Event()

    def repeat() -> None:
        while not done.wait(1):
            request()

    with ThreadPoolExecutor(clients) as threads:
        repeaters = [threads.submit(repeat) for _ in range(clients)]
        try:
            yield
        finally:
            done.set()
    for each in repeaters:
        each.result()


if __name__ == "__main__":
    main()
