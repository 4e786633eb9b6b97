import click

from .remote import Client, RemoteCommand, signs_in


@click.command("import", cls=RemoteCommand, options_metavar="[OPTIONS] --server")
@click.option(
    "--server",
    "servers",
    multiple=True,
    required=True,
    metavar="ID",
    help="A server's id or name. More may follow it.",
)
@click.argument("more", nargs=-1, metavar="ID...")
@signs_in
def import_servers(client: Client, servers: tuple[str, ...], more: tuple[str, ...]) -> None:
    """Print a template of live servers and their parts.

    It has their ports, floating IPs and volumes. A stack from it builds nothing.
    """
    click.echo(client.get("import", server=[*servers, *more])["template"], nl=False)
