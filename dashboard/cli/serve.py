import click

from .startup import check_address, could_not_listen, explained, listens, load_django


@click.command()
@listens
def serve(host: str, port: int) -> None:
    """Run the dashboard, the API and a worker, until Ctrl-C.

    The first start makes the user admin, and the project demo on a simulated cloud. Each start
    prints a link to sign in with. State is kept in HEARTH_DATA_DIR, by default in your own data
    directory.
    """
    check_address(host, port)
    load_django()
    from dashboard.processes.embedded.server import run  # noqa: PLC0415

    with explained():
        if not run(host, port):
            raise could_not_listen(host, port)
