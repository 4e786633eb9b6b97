# ruff: noqa: PLC0415 - `hearth validate` must not wait for Django

from typing import IO, TYPE_CHECKING

import click

from dashboard.processes.progress import progress

from .projects import find_project, project_option
from .startup import open_data_directory
from .tables import print_table

if TYPE_CHECKING:
    from orchestrator.models import MetricSource

_MOST_FILE_BYTES = 1024 * 1024


@click.group()
def metrics() -> None:
    """Store the Prometheus servers that templates may query."""


@metrics.command()
@click.argument("name")
@click.argument("url")
@project_option
@click.option("--token-file", type=click.File("rb"), help="A bearer token. Use - for stdin.")
@click.option("--ca", type=click.File("rb"), help="The CA's certificate, in PEM format.")
def add(
    name: str, url: str, project: str | None, token_file: IO[bytes] | None, ca: IO[bytes] | None
) -> None:
    """Store the Prometheus at URL as NAME, or replace it.

    URL may hold a user and a password. It is stored encrypted, even if it does not answer now.
    """
    token, certificates = _read(token_file), _read(ca)
    open_data_directory()
    from orchestrator.commands import metric_sources

    owner = find_project(project)
    try:
        source, is_new = metric_sources.store(owner, name, url, token=token, ca=certificates)
    except metric_sources.BadSource as error:
        raise click.ClickException(str(error)) from None
    click.echo(metric_sources.announcement(source, is_new))
    with progress(f"Querying '{name}'"):
        fault = metric_sources.fault_of(source)
    if fault:
        click.echo(f"Warning: {fault}", err=True)


@metrics.command("list")
@click.option("--project", metavar="NAME", help="Only this project's. [default: all]")
def list_sources(project: str | None) -> None:
    """List the sources, without their credentials."""
    open_data_directory()
    from orchestrator.models import MetricSource

    sources = find_project(project).metric_sources if project else MetricSource.objects
    rows = [_row(it) for it in sources.select_related("project").order_by("project__name", "name")]
    if not rows:
        click.echo("No metric source is stored. Add one with `hearth metrics add NAME URL`.")
        return
    print_table(("PROJECT", "NAME", "URL", "CREDENTIALS"), rows)


@metrics.command()
@click.argument("name")
@project_option
def remove(name: str, project: str | None) -> None:
    """Remove a source. Groups that follow it keep their size."""
    open_data_directory()
    owner = find_project(project)
    sources = {it.name: it for it in owner.metric_sources.all()}
    if name not in sources:
        others = f", only: {', '.join(sources)}" if sources else ""
        raise click.ClickException(f"The project '{owner}' has no metric source {name!r}{others}.")
    sources[name].delete()
    click.echo(f"Removed the metric source '{name}' of the project '{owner}'.")


def _read(file: IO[bytes] | None) -> str:
    if file is None:
        return ""
    content = file.read(_MOST_FILE_BYTES + 1)
    if not content.strip() or len(content) > _MOST_FILE_BYTES:
        raise click.ClickException(f"{file.name} is empty, or larger than 1 MiB.")
    return content.decode("utf-8-sig", errors="replace")


def _row(source: "MetricSource") -> tuple[str, ...]:
    return source.project.name, source.name, source.url, source.authentication or "none"
