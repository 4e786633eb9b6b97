# ruff: noqa: PLC0415 - `hearth validate` must not wait for these

import click

from dashboard.processes.progress import progress

from .startup import explained, load_django


@click.command("rotate-key")
def rotate_key() -> None:
    """Encrypt all stored secrets with a new secret key.

    Hearth must be stopped. A key in the data directory is replaced there. If you set
    HEARTH_SECRET_KEY, give the new one in HEARTH_NEW_SECRET_KEY. If this is cut short, run it
    again in the same way.
    """
    from dashboard.site.environment import read_environment
    from dashboard.site.storage import MAIN_DATABASE, data_directory

    with explained():
        environment = read_environment()
    if not (environment.database_url or (data_directory() / MAIN_DATABASE).exists()):
        raise click.ClickException(
            f"{data_directory()} holds no data of Hearth's. Check HEARTH_DATA_DIR."
        )
    load_django()
    from dashboard.processes.key_rotation import rotate

    with explained(), progress("Encrypting with the new key"):
        count = rotate()
    click.echo(f"Encrypted {count:,} values with the new key.")
    if environment.secret_key:
        click.echo("Now set HEARTH_SECRET_KEY to the new key, for every process.")
    click.echo(
        "Sessions, API tokens and sign-in links have ended, so users must sign in again."
        " Passwords, application credentials and webhook addresses are unchanged.\n"
        "Earlier backups are still under the old key. Make a new one."
    )
