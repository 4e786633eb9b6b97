"""What it costs a `hearth serve` to evaluate many groups that follow a listener's connections."""

import sqlite3
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from .api import Json, expect
from .designs import RANDOM_STRING, new_stacks
from .processes import new_settings, serve

INTERVAL = 15
"""The default of HEARTH_SCALE_SECONDS."""
MOST_CORES = 0.5
STACKS_AT_ONCE = 50
_VERSION = {"heat_template_version": "2021-04-16"}
_LISTENER = {"loadbalancer": {"get_resource": "balancer"}, "protocol": "HTTP", "protocol_port": 80}
_SUBNET = {"vip_subnet": "private-subnet"}
_BALANCER = {
    "balancer": {
        "type": "OS::Octavia::LoadBalancer",
        "properties": {"vip_subnet": "private-subnet"},
    },
    "listener": {"type": "OS::Octavia::Listener", "properties": _LISTENER},
}


@click.command(help=__doc__)
@click.option("--groups", "count", default=1000, show_default=True, help="Each is a stack.")
@click.option("--rounds", default=4, show_default=True, help="The evaluations of each to measure.")
def main(count: int, rounds: int) -> None:
    with new_settings() as settings, serve(settings) as hearth:
        api, (front, *stacks) = hearth.api(), new_stacks(count + 1)
        api.drive([front], partial(api.create, body=_body(_BALANCER)), "CREATE")
        listener = api.get(f"{front.path}/resources/listener")["resource"]["physical_resource_id"]
        create = partial(api.create, body=_body(_following(listener)))
        for first in range(0, count, STACKS_AT_ONCE):
            api.drive(stacks[first : first + STACKS_AT_ONCE], create, "CREATE")
        time.sleep(3 * INTERVAL)  # evaluations that the creates delayed catch up
        with closing(sqlite3.connect(Path(settings["HEARTH_DATA_DIR"], "hearth.sqlite3"))) as data:

            def totals() -> tuple[float, ...]:
                counts = data.execute(
                    "SELECT (SELECT count(*) FROM orchestrator_sample WHERE loads LIKE '%follow%'),"
                    " (SELECT count(*) FROM orchestrator_event),"
                    " (SELECT sum(fence) FROM orchestrator_control)"
                ).fetchone()
                return time.perf_counter(), hearth.usage.cpu_seconds(), *counts

            before = totals()
            time.sleep(rounds * INTERVAL)
            seconds, cpu, done, events, leases = (
                late - early for early, late in zip(before, totals(), strict=True)
            )
        memory = hearth.usage.mebibytes()
    due = count * seconds / INTERVAL
    click.echo(f"{count:,} groups: {cpu / seconds:.2f} cores, {memory:.0f} MiB")
    click.echo(f"{done:,} evaluations of {due:,.0f} due, {1000 * cpu / done:.1f} ms of CPU each")
    expect("numbers of new events and leases", (events, leases), (0, 0))
    if cpu / seconds > MOST_CORES or done < 0.95 * due:
        raise click.ClickException(f"They must all be on time, in under {MOST_CORES} cores.")


def _following(listener: str) -> Json:
    group = {"min_size": 2, "max_size": 10, "resource": RANDOM_STRING}
    target = {"group": {"get_resource": "web"}, "listener": listener, "per_member": 80}
    return {
        "web": {"type": "OS::Heat::AutoScalingGroup", "properties": group},
        "follow": {"type": "Hearth::Scaling::Target", "properties": target},
    }


def _body(resources: Json) -> Json:
    return {"template": _VERSION | {"resources": resources}}


if __name__ == "__main__":
    main()
