"""Creates many stacks at once on a cluster of one web process, with one worker and with two.

Give it a PostgreSQL database and a Redis that hold nothing else. Its rows stay in the database.
"""

import secrets
from contextlib import ExitStack
from functools import partial
from statistics import median

import click

from .api import timed
from .designs import new_stacks, scaling_group
from .processes import Usage, new_settings, running, serve


@click.command(help=__doc__)
@click.option("--database", required=True, metavar="URL")
@click.option("--redis", required=True, metavar="URL")
@click.option("--stacks", "count", default=40, show_default=True)
@click.option("--members", default=250, show_default=True, help="Of each stack's group.")
@click.option("--runs", default=3, show_default=True)
def main(database: str, redis: str, count: int, members: int, runs: int) -> None:
    design = scaling_group(members)
    shared = {"HEARTH_DATABASE_URL": database, "HEARTH_REDIS_URL": redis}
    shared["HEARTH_SECRET_KEY"] = secrets.token_hex()
    with new_settings() as settings, serve(settings | shared, "web") as web, ExitStack() as workers:
        api, pids = web.api(), []
        for number in (1, 2):
            worker = running(settings | shared | {"HEARTH_PUBLIC_URL": web.url}, "worker")
            pids.append(workers.enter_context(worker)[1])
            samples = []
            for _ in range(runs):
                with api.deleting_afterwards(stacks := new_stacks(count)):
                    create = partial(api.drive, stacks, partial(api.create, body=design.body()))
                    before = Usage(pids).cpu_seconds()
                    seconds = timed(partial(create, "CREATE"))
                    samples.append((seconds, Usage(pids).cpu_seconds() - before))
                    design.check(api, stacks[-1])
            seconds, cpu = map(median, zip(*samples, strict=True))
            rate = f"{count * design.size / seconds:,.0f} resources a second"
            click.echo(
                f"{number} at work: median {seconds:.1f} s, {rate}, {cpu:.1f} s of their CPU"
            )


if __name__ == "__main__":
    main()
