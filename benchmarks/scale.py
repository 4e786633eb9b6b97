"""How Hearth's costs grow. Each command starts a `hearth serve` of its own."""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import AsyncExitStack
from datetime import datetime
from functools import partial
from statistics import median, quantiles
from typing import Any

import click
from websockets import Origin
from websockets.asyncio.client import connect

from . import designs
from .api import Api, Stack, expect, timed, wait_until
from .designs import Design, new_stacks
from .processes import Served, fresh_hearth, new_settings, serve


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--runs", default=3, show_default=True)
def members(runs: int) -> None:
    """Create a group of 1,000 and one of 10,000, and write their rows with Django alone."""
    click.echo(f"{'members':>8}{'create s':>10}{'bulk s':>8}{'peak MiB':>10}{'of it new':>11}")
    for size in (1000, 10_000):
        took, floor, peak, new = map(
            median, zip(*(_create(size) for _ in range(runs)), strict=True)
        )
        click.echo(f"{size:8,}{took:10.2f}{floor:8.2f}{peak:10.0f}{new:11.0f}")


def _create(size: int) -> tuple[float, float, float, float]:
    design, (stack,) = designs.scaling_group(size), new_stacks(1)
    with new_settings() as settings:
        with serve(settings) as hearth:
            api = hearth.api()
            _made(api, designs.scaling_group(1))  # which loads the code
            before = hearth.usage.peak_mebibytes()
            took = timed(
                lambda: api.drive([stack], partial(api.create, body=design.body()), "CREATE")
            )
            peak = hearth.usage.peak_mebibytes()
            design.check(api, stack)
        floor = subprocess.check_output([sys.executable, "-m", "benchmarks.floor"], env=settings)
    return took, float(floor), peak, peak - before


@main.command()
@click.option("--runs", default=15, show_default=True)
def signal(runs: int) -> None:
    """Send +1 to a group of 100 and one of 10,000, until the API tells of the new member."""
    click.echo(f"{'members':>8}{'loaded ms':>11}{'cold ms':>9}{'until at rest ms':>18}")
    for size in (100, 10_000):
        with new_settings() as settings:
            with serve(settings) as hearth:
                api = hearth.api()
                stack, other = (_made(api, designs.scaling_group(it)) for it in (size, 1))
                started, rested = zip(*(_grow(api, stack) for _ in range(runs)), strict=True)
            with serve(settings) as hearth:
                _grow(api := hearth.api(), other)  # so that only the stack is cold
                cold, _ = _grow(api, stack)
        figures = (1000 * it for it in (median(started), cold, median(rested)))
        click.echo("{:8,}{:11.0f}{:9.0f}{:18.0f}".format(size, *figures))


def _grow(api: Api, stack: Stack) -> tuple[float, float]:
    """The seconds until the member is started, and until the group has completed."""
    news = partial(api.get, f"{stack.path}/events", nested_depth=1)
    last = news(sort_dir="desc", limit=1)["events"][0]["id"]
    started = time.perf_counter()
    api.send("POST", f"{stack.path}/resources/grow/signal", {})
    after = partial(news, sort_dir="asc", marker=last, limit=1)
    wait_until(lambda: after(resource_action="CREATE")["events"])
    until_started = time.perf_counter() - started
    done = {"resource_name": "group", "resource_status": "COMPLETE"}
    wait_until(lambda: after(**done)["events"])
    until_at_rest = time.perf_counter() - started
    time.sleep(0.2)  # the worker lets go
    return until_started, until_at_rest


@main.command()
@click.option("--pages", default=200, show_default=True)
@click.option("--signals", default=60, show_default=True)
def watchers(pages: int, signals: int) -> None:
    """Time each event of a growing group, from its making until it is at every page's socket."""
    with fresh_hearth() as hearth:
        stack = _made(hearth.api(), designs.scaling_group(100))
        delays = asyncio.run(_watch(hearth, stack, pages, signals))
    cuts = [1000 * it for it in quantiles(delays, n=100)]
    click.echo(f"{len(delays):,} events received by {pages} pages, after so many ms:")
    click.echo(f"median {cuts[49]:.0f}, 95% within {cuts[94]:.0f}, worst {1000 * max(delays):.0f}")


async def _watch(hearth: Served, stack: Stack, pages: int, signals: int) -> list[float]:
    address = f"{hearth.url.replace('http', 'ws')}/live/stacks/{stack.id}/"
    cookie = {"Cookie": f"sessionid={hearth.session().cookies['sessionid']}"}
    api, received = hearth.api(), list[tuple[float, Any]]()

    async def listen(socket: Any) -> None:
        async for message in socket:
            received.append((time.time(), message))

    async with AsyncExitStack() as sockets:
        listeners = []
        for _ in range(pages):
            opening = connect(
                address, origin=Origin(hearth.url), additional_headers=cookie, proxy=None
            )
            await (socket := await sockets.enter_async_context(opening)).recv()  # the snapshot
            listeners.append(asyncio.create_task(listen(socket)))
        for _ in range(signals):
            await asyncio.to_thread(api.send, "POST", f"{stack.path}/resources/grow/signal", {})
            await asyncio.sleep(0.3)
        await asyncio.sleep(2)
    await asyncio.gather(*listeners)
    events = [(at, it) for at, message in received for it in json.loads(message).get("events", ())]
    expect("number of events", len(events), pages * len({it["number"] for _, it in events}))
    return [at - datetime.fromisoformat(it["time"]).timestamp() for at, it in events]


def _made(api: Api, design: Design) -> Stack:
    api.drive(stacks := new_stacks(1), partial(api.create, body=design.body()), "CREATE")
    return stacks[0]


if __name__ == "__main__":
    main()
