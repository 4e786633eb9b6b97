import os

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
def serve(host: str, port: int) -> None:
    """Run the dashboard and a worker, until Ctrl-C."""
    import django  # noqa: PLC0415

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.site.settings")
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(f"{error}. Set HEARTH_DATA_DIR to a folder of yours.") from None

    from dashboard.embedded.server import run  # noqa: PLC0415

    if not run(host, port):
        raise click.ClickException(f"Could not listen on {host}:{port}. Try another --port.")
