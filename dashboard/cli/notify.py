# ruff: noqa: PLC0415 - `hearth validate` must not wait for Django

import sys
from typing import TYPE_CHECKING, Any

import click

from dashboard.processes.progress import progress

from .projects import find_project, project_option
from .startup import open_data_directory
from .tables import print_table

if TYPE_CHECKING:
    from orchestrator.models import NotificationTarget


@click.group()
def notify() -> None:
    """Store the chats, mailboxes and webhooks that get notices."""


@notify.command()
@click.argument("name")
@click.argument("url")
@project_option
def add(name: str, url: str, project: str | None) -> None:
    """Send a project's notices to URL, and call that NAME. A target of that name is replaced.

    URL is an Apprise URL, such as slack://... or mailtos://..., or webhooks://HOST/PATH for a
    signed webhook. Give - to read it from stdin. It is stored encrypted, and never shown again.
    """
    if url == "-":
        url = sys.stdin.buffer.readline().decode(errors="replace")
    open_data_directory()
    from orchestrator.commands import notification_targets

    try:
        stored = notification_targets.store(find_project(project), name, url)
    except notification_targets.BadTarget as error:
        raise click.ClickException(str(error)) from None
    click.echo(stored)
    if stored.new_secret:
        click.echo(f"Its signing secret is shown only now: {stored.new_secret}")


@notify.command("list")
@click.option("--project", metavar="NAME", help="Only this project's. [default: all]")
def list_targets(project: str | None) -> None:
    """List the targets and how their deliveries fare, without their URLs."""
    open_data_directory()
    from orchestrator.commands.notification_targets import with_deliveries
    from orchestrator.models import NotificationTarget

    targets = find_project(project).notification_targets if project else NotificationTarget.objects
    if rows := [_row(it) for it in with_deliveries(targets.all())]:
        print_table(("PROJECT", "NAME", "SERVICE", "LAST SENT", "RETRYING", "GIVEN UP"), rows)
    else:
        click.echo("No notification target is stored. Add one with `hearth notify add NAME URL`.")


@notify.command()
@click.argument("name")
@project_option
def test(name: str, project: str | None) -> None:
    """Send a test notice now."""
    target = _find_target(name, project)
    from orchestrator.commands.notification_targets import send_test

    with progress(f"Sending to '{name}'"):
        fault = send_test(target)
    if fault:
        raise click.ClickException(fault)
    click.echo(f"Sent a test notice to '{name}'.")


@notify.command()
@click.argument("name")
@project_option
def remove(name: str, project: str | None) -> None:
    """Remove a target, and the notices that it has yet to get."""
    target = _find_target(name, project)
    target.delete()
    click.echo(f"Removed the notification target '{name}' of the project '{target.project}'.")


def _find_target(name: str, project: str | None) -> "NotificationTarget":
    open_data_directory()
    owner = find_project(project)
    targets = {it.name: it for it in owner.notification_targets.all()}
    if name not in targets:  # the name is not quoted, since it may be a URL given by mistake
        others = f", only: {', '.join(targets)}" if targets else ""
        raise click.ClickException(f"The project '{owner}' has no target of that name{others}.")
    return targets[name]


def _row(target: Any) -> tuple[str, ...]:
    last = f"{target.last_sent_at:%Y-%m-%d %H:%M} UTC" if target.last_sent_at else "never"
    counts = (str(target.retrying), str(target.given_up))
    return target.project.name, target.name, target.service, last, *counts
