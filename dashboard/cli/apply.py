import time
from collections.abc import Callable
from http import HTTPStatus
from urllib.parse import quote

import click

from dashboard.processes.progress import clear_progress, progress
from orchestrator.datatypes.change_sets import Review
from orchestrator.datatypes.commands import Outcome
from orchestrator.datatypes.status import State

from .remote import (
    Client,
    Failure,
    Json,
    Refusal,
    RemoteCommand,
    Unreachable,
    echo,
    printable,
    signs_in,
)

POLL_SECONDS = 1
LONGEST_OUTAGE_SECONDS = 300
INTERRUPTED = 130

_ENDINGS = {
    Outcome.ROLLED_BACK: "failed, and was rolled back",
    Outcome.SUPERSEDED: "was superseded",
}


@click.command(cls=RemoteCommand)
@click.argument("plan_id", metavar="ID")
@signs_in
def apply(client: Client, plan_id: str) -> None:
    """Carry out exactly the plan ID, and wait for the end.

    Exits with 1 if the plan is stale or lacks an approval, or if the update does not succeed.
    """
    path = f"plans/{quote(plan_id, safe='')}"
    plan = client.get(path)["plan"]
    if plan["state"] == Review.APPLIED:
        raise Failure(f"That plan has been applied already: {plan['url']}")
    what = printable(f"{plan['action']} of {plan['stack_name']}")
    if_left = f"The {what} may have started. See {plan['url']}"
    try:
        _start(client, path)
        if_left = f"The {what} goes on. See {plan['url']}"
        run = _follow(client, path, what)
    except KeyboardInterrupt:
        click.echo(f"\nStopped waiting. {if_left}", err=True)
        raise SystemExit(INTERRUPTED) from None
    except Unreachable as outage:
        raise Failure(f"{outage.message} {if_left}") from None
    if run is None:
        click.echo("The plan is applied. It had no resource to change.")
    elif run["outcome"] == Outcome.COMPLETE:
        done = f"The {what} is complete, at revision {run['revision']}."
        echo(f"{click.style(done, 'green', bold=True)} {printable(run['stack_url'])}")
    else:
        ending = _ENDINGS.get(run["outcome"], "failed")
        raise Failure(f"The {what} {ending}: {run['cause'].rstrip('.')}. See {run['stack_url']}")


def _start(client: Client, path: str) -> None:
    """Ask for the plan to be applied. The server applies a plan once, so asking again is safe."""
    try:
        client.post(f"{path}/apply")
    except Unreachable:
        try:
            _through_outages(lambda: client.post(f"{path}/apply"))
        except Refusal:  # perhaps only the first answer was lost
            if _through_outages(lambda: client.get(path))["plan"]["state"] != Review.APPLIED:
                raise


def _follow(client: Client, path: str, what: str) -> Json | None:
    """Print the events of the plan's command until it ends. None if the plan needed no command."""
    after, running = 0, set[str]()
    with progress(f"Waiting for the {what}") as set_step:
        while True:
            run: Json | None = _through_outages(lambda: client.get(path, after=after))["run"]  # noqa: B023
            for event in run["events"] if run else ():
                _show(event)
                after = event["number"]
                running.discard(event["path"])
                if event["status"].endswith(State.IN_PROGRESS):
                    running.add(event["path"])
            if run is None or run["outcome"]:
                return run
            if running:
                set_step(f"{len(running):,} in progress")
            time.sleep(POLL_SECONDS)


def _show(event: Json) -> None:
    state = event["status"].rpartition("_")[2]
    status = click.style(
        printable(event["status"]), {"FAILED": "red", "COMPLETE": "green"}.get(state)
    )
    reason = f": {' '.join(event['reason'].split())}" if event["reason"] else ""
    clear_progress()
    echo(f"{printable(event['time'][11:19])} {status} {printable(event['path'] + reason)}")


def _through_outages(request: Callable[[], Json]) -> Json:
    give_up, has_warned = time.monotonic() + LONGEST_OUTAGE_SECONDS, False
    while True:
        try:
            return request()
        except (Unreachable, Refusal) as failure:
            if isinstance(failure, Refusal) and failure.status < HTTPStatus.INTERNAL_SERVER_ERROR:
                raise
            if time.monotonic() >= give_up:
                raise Unreachable(failure.message) from None
            if not has_warned:
                clear_progress()
                click.echo(f"{failure.message} Trying again.", err=True)
            has_warned = True
        time.sleep(POLL_SECONDS)
