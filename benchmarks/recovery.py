"""Kills Hearth with SIGKILL in the middle of a create, and times how soon the create goes on.

Give it a PostgreSQL database and a Redis that hold nothing else, and it also kills one of a
cluster's two workers. Its rows stay in the database.
"""

import secrets
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import click
import psutil

from .api import Api, Stack, expect, timed, wait_until
from .designs import Design, network_of, new_stacks, scaling_group
from .processes import new_settings, running, serve

SERVERS = 8

Times = tuple[float, float]
"""The seconds until another resource is complete, and until the stack is."""


@click.command(help=__doc__)
@click.option("--database", metavar="URL")
@click.option("--redis", metavar="URL")
@click.option("--members", default=5000, show_default=True, help="Of the group.")
@click.option("--runs", default=3, show_default=True)
def main(database: str | None, redis: str | None, members: int, runs: int) -> None:
    group, servers = scaling_group(members), network_of(SERVERS, "cirros", "m1.tiny")
    with new_settings() as settings:
        _report("hearth serve, a group", partial(_restart, settings, group), runs)
        _report("hearth serve, servers", partial(_restart, settings, servers), runs)
    if database and redis:
        shared = {"HEARTH_DATABASE_URL": database, "HEARTH_REDIS_URL": redis}
        shared["HEARTH_SECRET_KEY"] = secrets.token_hex()
        _report("A cluster, a group", partial(_fail_over, shared, group), runs)


def _report(name: str, run: Callable[[], Times], runs: int) -> None:
    resumed, complete = zip(*(run() for _ in range(runs)), strict=True)
    click.echo(
        f"{name}: goes on after {median(resumed):.1f} s (worst {max(resumed):.1f}),"
        f" complete after {median(complete):.1f} s (worst {max(complete):.1f})"
    )


def _restart(settings: dict[str, str], design: Design) -> Times:
    """Both of its processes die. The times run from when the next one says that it is running."""
    with serve(settings) as hearth:
        project_id, token = hearth.sign_in()
        stack = _begin(Api(f"{hearth.url}/v1/{project_id}", token), design)
        web = psutil.Process(hearth.pid)
        for process in (*web.children(), web):
            process.kill()
    with serve(settings) as hearth:
        api = Api(f"{hearth.url}/v1/{project_id}", token)
        with api.deleting_afterwards([stack]):
            times = _finish(api, stack, design)
            found = Api(f"{hearth.url}/sandbox/compute/v2.1", token).get("/servers")["servers"]
            expect("number of servers", len(found), SERVERS if "net" in design.resources else 0)
            return times


def _fail_over(shared: dict[str, str], design: Design) -> Times:
    """The workers have a data directory each, as on two machines. The times run from the kill."""
    with new_settings() as here, new_settings() as there, serve(here | shared, "web") as web:
        shared = shared | {"HEARTH_PUBLIC_URL": web.url}
        with (
            running(here | shared, "worker") as (_, victim),
            running(there | shared, "worker") as (_, survivor),
        ):
            api = web.api()
            psutil.Process(survivor).suspend()  # so that the stack is surely on the other
            try:
                stack = _begin(api, design)
                psutil.Process(victim).kill()
            finally:
                psutil.Process(survivor).resume()
            with api.deleting_afterwards([stack]):
                return _finish(api, stack, design)


def _begin(api: Api, design: Design) -> Stack:
    (stack,) = new_stacks(1)
    api.create(stack, design.body())
    wait_until(lambda: _count_complete(api, stack) > 1)
    return stack


def _finish(api: Api, stack: Stack, design: Design) -> Times:
    began, before = time.perf_counter(), _count_complete(api, stack)
    expect("answer to whether any work is left", before < design.size, True)
    wait_until(lambda: _count_complete(api, stack) > before)
    resumed = time.perf_counter() - began
    complete = resumed + timed(lambda: api.drive([stack], lambda _: None, "CREATE"))
    design.check(api, stack)
    return resumed, complete


def _count_complete(api: Api, stack: Stack) -> int:
    (found,) = api.get("/stacks", name=stack.name)["stacks"]
    return int(found["health"].get("complete", 0))


if __name__ == "__main__":
    main()
