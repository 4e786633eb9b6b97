# ruff: noqa: PLC0415 - `hearth validate` must not wait for Django

import click

from .startup import open_data_directory, require_data


@click.command("reset-password")
@click.argument("user")
@click.option(
    "--superuser", is_flag=True, help="Also make USER an active superuser, new if need be."
)
def reset_password(user: str, superuser: bool) -> None:
    """Give USER a new password, and print it.

    Run it on the server, with Hearth's settings. Hearth may be running. The user's sessions and
    API tokens end.
    """
    require_data()
    open_data_directory()
    from orchestrator.api.identity.throttle import forget_failures
    from orchestrator.commands import Refused, accounts

    try:
        password = accounts.reset_password(user, superuser=superuser)
    except Refused as refusal:
        raise click.ClickException(str(refusal)) from None
    forget_failures(user)
    rank = "superuser" if superuser else "user"
    click.echo(f"The {rank} '{user}' has the password {password}  (shown only now)")
