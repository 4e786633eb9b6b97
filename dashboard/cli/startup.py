import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click


def load_django() -> None:
    import django  # noqa: PLC0415

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.site.settings")
    try:
        with explained():
            django.setup()
    except OSError as error:
        raise click.ClickException(f"{error}. Set HEARTH_DATA_DIR to a folder of yours.") from None


@contextmanager
def explained() -> Iterator[None]:
    """A bad setting gets one line."""
    from django.core.exceptions import ImproperlyConfigured  # noqa: PLC0415

    try:
        yield
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from None


def listens(command: Callable[..., None]) -> Callable[..., None]:
    port = click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
    host = click.option(
        "--host", default="127.0.0.1", show_default=True, help="The address to listen on."
    )
    return host(port(command))


def could_not_listen(host: str, port: int) -> click.ClickException:
    return click.ClickException(f"Could not listen on {host}:{port}. Try another --port.")
