# ruff: noqa: PLC0415 - `hearth validate` must not wait for these

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from dashboard.processes.progress import progress

from .startup import explained


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the databases and the secret key to a new FILE.

    Hearth may be running. Give this the same HEARTH_DATA_DIR.
    """
    from dashboard.processes.embedded.backups import back_up
    from dashboard.site.environment import read_environment

    if not file.parent.is_dir():
        raise click.ClickException(f"There is no folder {file.parent}. Make it first.")
    with _embedded_data(instead="pg_dump --format=custom") as directory, progress("Copying"):
        back_up(directory, file)
    click.echo(f"Backed up {directory} to {file}. Whoever reads that file can read every secret.")
    if read_environment().secret_key:
        click.echo("It does not hold HEARTH_SECRET_KEY, which a restore needs. Keep that too.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Set aside the data that is there.")
def restore(file: Path, replace: bool) -> None:
    """Put the backup FILE in the data directory.

    Hearth must be stopped. The whole file is checked before anything changes.
    """
    from dashboard.processes.embedded import backups

    with _embedded_data(instead="pg_restore") as directory, progress("Checking and copying"):
        aside = backups.restore(file, directory, replace=replace)
    click.echo(f"Restored {file} to {directory}.")
    if aside:
        click.echo(f"The former data is in {aside}. Delete that once all is well.")


@contextmanager
def _embedded_data(instead: str) -> Iterator[Path]:
    import sqlite3

    from django.core.exceptions import ImproperlyConfigured

    from dashboard.processes.embedded.backups import Refused
    from dashboard.site.environment import read_environment
    from dashboard.site.storage import data_directory

    with explained():
        environment = read_environment()
    if environment.database_url:
        raise click.ClickException(
            f"The data is in PostgreSQL. Use `{instead}`, and keep HEARTH_SECRET_KEY with the dump."
        )
    try:
        yield data_directory()
    except (Refused, ImproperlyConfigured) as refusal:
        raise click.ClickException(str(refusal)) from None
    except (OSError, sqlite3.Error) as error:
        raise click.ClickException(f"Could not copy the data: {error}.") from None
