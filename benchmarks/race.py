"""Runs the same work on a Hearth of its own and on your Heat, and checks the answers of both.

Nothing here needs a cloud. Heat's token is $OS_TOKEN.
"""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import click

from . import chart, designs
from .api import Api, Stack, expect, timed
from .designs import Design, new_stacks
from .processes import Usage, fresh_hearth

READS = 21
SETTLING_SECONDS = 3


class Runner:
    """Gathers one server's samples, by measure and unit."""

    def __init__(self, api: Api, usage: Usage | None) -> None:
        self._api, self._usage = api, usage
        self.samples: dict[tuple[str, str], list[float]] = defaultdict(list)

    def rest(self) -> None:
        if self._usage:
            time.sleep(SETTLING_SECONDS)
            self.samples["memory at rest", "MiB"].append(self._usage.mebibytes())

    def time_lifecycle(self, name: str, design: Design, count: int) -> None:
        api, stacks = self._api, new_stacks(count)

        def update(label: str) -> Callable[[Stack], object]:
            return lambda stack: api.send("PUT", stack.path, design.body(label))

        with api.deleting_afterwards(stacks):
            with self._step(f"{name}: create"):
                api.drive(stacks, partial(api.create, body=design.body()), "CREATE")
            made = [design.check(api, it) for it in stacks]
            for step, label in (("no-op update", "first"), ("update", "second")):
                with self._step(f"{name}: {step}"):
                    api.drive(stacks, update(label), "UPDATE")
                expect("physical ids", [design.check(api, it, label) for it in stacks], made)
            with self._step(f"{name}: delete"):
                api.drive(stacks, api.delete, "DELETE")

    def read(self, design: Design) -> None:
        api, stacks = self._api, new_stacks(1)
        with api.deleting_afterwards(stacks):
            api.drive(stacks, partial(api.create, body=design.body()), "CREATE")
            design.check(api, stack := stacks[0])
            events = api.get(f"{stack.path}/events", nested_depth=design.depth)["events"]
            expect("events for every resource", len(events) >= 2 * design.size, True)
            for name in ("resource", "event"):
                ask = partial(api.send, "GET", f"{stack.path}/{name}s?nested_depth={design.depth}")
                self.samples[f"{name} list", "s"] += [timed(ask) for _ in range(READS)]

    @contextmanager
    def _step(self, name: str) -> Iterator[None]:
        cpu_before = self._usage.cpu_seconds() if self._usage else 0
        started = time.perf_counter()
        yield
        self.samples[name, "s"].append(time.perf_counter() - started)
        if self._usage:
            self.samples[name, "CPU s"].append(self._usage.cpu_seconds() - cpu_before)


def run(name: str, runner: Runner, runs: int) -> dict[tuple[str, str], float]:
    runner.rest()
    for number in range(1, runs + 1):
        click.echo(f"{name}: run {number} of {runs}", err=True)
        runner.time_lifecycle("chain", designs.chain(50), count=1)
        runner.time_lifecycle("many", designs.independent(10), count=20)
    runner.read(designs.nested(20))
    return {key: median(samples) for key, samples in runner.samples.items()}


@click.command(help=__doc__)
@click.option("--heat", metavar="URL", help="Ends in /v1/PROJECT_ID.")
@click.option("--heat-pid", "pids", type=int, multiple=True, help="One of its process trees.")
@click.option("--runs", default=5, show_default=True, type=click.IntRange(1), help="Of each.")
@click.option("--chart", "picture", type=Path, help="Draw the times in this SVG file.")
def main(heat: str | None, pids: tuple[int, ...], runs: int, picture: Path | None) -> None:
    theirs = {}
    if heat:
        api = Api(heat, os.environ.get("OS_TOKEN", "none"))
        theirs = run("Heat", Runner(api, Usage(pids) if pids else None), runs)
    with fresh_hearth() as hearth:
        ours = run("Hearth", Runner(hearth.api(), hearth.usage), runs)
    click.echo(f"{'Medians':28}{'Hearth':>9}{'Heat':>9}{'ratio':>7}")
    for key in sorted(ours, key=lambda it: it[1], reverse=True):
        beside = f"{theirs[key]:9.3f}{theirs[key] / ours[key]:7.1f}" if key in theirs else ""
        click.echo(f"{key[0]:22}{key[1]:6}{ours[key]:9.3f}{beside}")
    if picture and heat:
        times = {key[0]: (ours[key], theirs[key]) for key in ours if key[1] == "s"}
        picture.write_text(chart.draw(times))


if __name__ == "__main__":
    main()
