import click

from .startup import load_django


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
def serve(host: str, port: int) -> None:
    """Run the dashboard and a worker, until Ctrl-C."""
    load_django()
    from dashboard.embedded.server import run  # noqa: PLC0415

    if not run(host, port):
        raise click.ClickException(f"Could not listen on {host}:{port}. Try another --port.")
