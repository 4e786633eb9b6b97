# ruff: noqa: PLC0415 - `hearth validate` must not wait for Django or openstacksdk

from collections.abc import Iterator
from contextlib import contextmanager

import click

from dashboard.processes.progress import progress

from .startup import open_data_directory


@click.group()
def cloud() -> None:
    """Use a real OpenStack, from an entry of your clouds.yaml."""


@cloud.command()
@click.argument("name", metavar="CLOUD")
@click.option("--project", metavar="NAME", help="Hearth's project, by default named after CLOUD.")
def add(name: str, project: str | None) -> None:
    """Make a project on CLOUD, or replace its credentials.

    CLOUD is an entry of your clouds.yaml. It is checked, and stored encrypted.
    """
    from .own_clouds import own_entry

    with _explained():
        entry = own_entry(name)
        open_data_directory()
        from django.contrib.auth.models import User

        from dashboard.processes.databases import ADMIN
        from orchestrator.commands import clouds

        admin = User.objects.filter(username=ADMIN).first()
        with progress(f"Signing in to '{name}'"):
            wanted = project or clouds.default_name(name)
            bound, outcome = clouds.connect(wanted, entry, admin, may_move=bool(project))
    click.echo(clouds.announcement(bound, outcome))
    if (found := bound.credential_check).is_problem:
        click.echo(f"Warning: {found.message}", err=True)


@cloud.command()
@click.argument("name", metavar="CLOUD")
@click.option("--register", metavar="ADMIN", help="An admin's entry, to write the catalog with.")
@click.option("--url", metavar="URL", help="Where users reach Hearth. [default: HEARTH_PUBLIC_URL]")
@click.option("--replace", is_flag=True, help="Take the place of an endpoint that is there.")
def serve(name: str, register: str | None, url: str | None, replace: bool) -> None:
    """Replace Heat, and accept the cloud's own users (Keystone mode).

    CLOUD is the entry of your clouds.yaml for Hearth's own user in that cloud.
    """
    from orchestrator.cloud import catalog

    from .own_clouds import own_entry

    if url and not url.startswith(("http://", "https://")):
        raise click.BadParameter("Start it with http:// or https://.", param_hint="--url")
    with _explained():
        entry, admin = own_entry(name), own_entry(register) if register else None
        open_data_directory()
        from django.conf import settings

        from orchestrator.commands import clouds

        with progress(f"Signing in to '{name}'"):
            served, voided = clouds.serve(entry)
        click.echo(f"Hearth now accepts the tokens and sign-ins of {served}.")
        if voided:
            click.echo(f"The former user had {voided} trusts. Members' next commands renew them.")
        region = served.entry["region_name"]
        endpoint = f"{(url or settings.HEARTH_PUBLIC_URL).rstrip('/')}/v1/%(project_id)s"
        if admin:
            with progress("Writing the catalog"):
                catalog.register(clouds.keystone(admin), region, endpoint, replace=replace)
            click.echo(f"The catalog has {endpoint} for orchestration in {region}.")
        else:
            click.echo("If it is not in the catalog yet, add --register ADMIN, or run as an admin:")
            click.echo("  openstack service create --name hearth orchestration")
            click.echo(f"  openstack endpoint create --region {region} hearth public '{endpoint}'")


@contextmanager
def _explained() -> Iterator[None]:
    from orchestrator.cloud.entries import BadEntry
    from orchestrator.cloud.errors import CloudError

    try:
        yield
    except BadEntry as fault:
        raise click.ClickException(str(fault)) from None
    except CloudError as error:
        raise click.ClickException(f"The catalog could not be written: {error}") from None
