# ruff: noqa: PLC0415 - `hearth validate` must not wait for these

import click

from dashboard.processes.progress import progress

from .startup import explained, load_django, require_data


@click.command("rotate-key")
def rotate_key() -> None:
    """Encrypt all stored secrets with a new secret key.

    Hearth must be stopped. A key in the data directory is replaced there. If you set
    HEARTH_SECRET_KEY, give the new one in HEARTH_NEW_SECRET_KEY. If this is cut short, run it
    again in the same way.
    """
    from dashboard.site.environment import read_environment

    require_data()
    load_django()
    from dashboard.processes.key_rotation import rotate

    with explained(), progress("Encrypting with the new key"):
        count = rotate()
    click.echo(f"Encrypted {count:,} values with the new key.")
    if read_environment().secret_key:
        click.echo("Now set HEARTH_SECRET_KEY to the new key, for every process.")
    click.echo(
        "Sessions, API tokens and sign-in links have ended, so users must sign in again."
        " Passwords, application credentials and webhook addresses are unchanged.\n"
        "Earlier backups are still under the old key. Make a new one."
    )
