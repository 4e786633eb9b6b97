import click

from .startup import could_not_listen, explained, listens, load_django


@click.command()
@listens
def serve(host: str, port: int) -> None:
    """Run the dashboard and a worker, until Ctrl-C."""
    load_django()
    from dashboard.embedded.server import run  # noqa: PLC0415

    with explained():
        if not run(host, port):
            raise could_not_listen(host, port)
