"""Starts `hearth serve`, and at once sends a first command. Prints what the start and that cost.

The command is the create of a stack, timed until the API shows it complete.
"""

import time
from functools import partial
from statistics import median

import click

from .api import Api, timed
from .designs import Design, independent, network, new_stacks
from .processes import new_settings, serve

REST_SECONDS = 2
FIGURES = (
    "{}: start {:.2f} s ({:.2f} of CPU), first create {:.2f} s ({:.2f}), second {:.2f} s ({:.2f}),"
    " then {:.0f} MiB"
)


@click.command(help=__doc__)
@click.option("--runs", default=5, show_default=True)
def main(runs: int) -> None:
    with new_settings() as settings:
        began = time.perf_counter()
        with serve(settings) as hearth:
            seconds = time.perf_counter() - began
            project_id, token = hearth.sign_in()
            time.sleep(REST_SECONDS)
            cpu, memory = hearth.usage.cpu_seconds(), hearth.usage.mebibytes()
        click.echo(f"New data: start {seconds:.1f} s, {cpu:.1f} s of CPU, {memory:.0f} MiB at rest")
        for name, design in {"10 values": independent(10), "A network": network()}.items():
            samples = [_restart(settings, project_id, token, design) for _ in range(runs)]
            click.echo(FIGURES.format(name, *map(median, zip(*samples, strict=True))))


def _restart(settings: dict[str, str], project_id: str, token: str, design: Design) -> list[float]:
    began = time.perf_counter()
    with serve(settings) as hearth:
        figures = [time.perf_counter() - began, hearth.usage.cpu_seconds()]
        api = Api(f"{hearth.url}/v1/{project_id}", token)
        create = partial(api.create, body=design.body())
        with api.deleting_afterwards(stacks := new_stacks(2)):
            for stack in stacks:
                before = hearth.usage.cpu_seconds()
                figures.append(timed(partial(api.drive, [stack], create, "CREATE")))
                figures.append(hearth.usage.cpu_seconds() - before)
            for stack in stacks:
                design.check(api, stack)
            return [*figures, hearth.usage.mebibytes()]


if __name__ == "__main__":
    main()
