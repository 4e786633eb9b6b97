"""Creates and deletes a network with ten servers on a real cloud, with Hearth and with its Heat.

CLOUD is an entry of clouds.yaml, for a project with room for ten servers.
"""

import re
import subprocess
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import click
import openstack

from .api import Api, Stack, timed
from .designs import Design, network_of, new_stacks
from .processes import HEARTH, new_settings, serve

REQUEST = re.compile(rb"\b(?:GET|HEAD|POST|PUT|PATCH|DELETE) /\S* HTTP/")


def report(name: str, api: Api, design: Design, runs: int, logs: tuple[Path, ...]) -> None:
    def requests_so_far() -> int:
        return sum(len(REQUEST.findall(log.read_bytes())) for log in logs)

    samples = defaultdict(list)
    create: Callable[[Stack], None] = partial(api.create, body=design.body())
    for _ in range(runs):
        with api.deleting_afterwards(stacks := new_stacks(1)):
            for action, start in (("CREATE", create), ("DELETE", api.delete)):
                before = requests_so_far()
                seconds = timed(partial(api.drive, stacks, start, action))
                samples[action].append((seconds, requests_so_far() - before))
                if action == "CREATE":
                    design.check(api, stacks[0])
    for action, each in samples.items():
        seconds, calls = map(median, zip(*each, strict=True))
        counted = f", {calls:.0f} requests" if logs else ""
        click.echo(f"{name}, {action.lower()}: median {seconds:.1f} s{counted}")


@click.command(help=__doc__)
@click.argument("cloud")
@click.option("--image", default="cirros", show_default=True)
@click.option("--flavor", default="m1.tiny", show_default=True)
@click.option("--heat", metavar="URL", help="Ends in /v1/PROJECT_ID. It gets a token of CLOUD.")
@click.option("--runs", default=3, show_default=True)
@click.option(
    "--log",
    "logs",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="An access log of the cloud, to count requests in.",
)
def main(
    cloud: str, image: str, flavor: str, heat: str | None, runs: int, logs: tuple[Path, ...]
) -> None:
    design = network_of(10, image, flavor)
    with new_settings() as settings:
        adding = [HEARTH, "cloud", "add", cloud, "--project", "benchmark"]
        subprocess.run(adding, env=settings, check=True, stdout=subprocess.DEVNULL)
        with serve(settings) as hearth:
            report("Hearth", hearth.api("benchmark"), design, runs, logs)
    if heat:
        report("Heat", Api(heat, str(openstack.connect(cloud).auth_token)), design, runs, logs)


if __name__ == "__main__":
    main()
