import errno
import getpass
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from orchestrator.ops.tracing import Via, tracing


def load_django() -> None:
    import django  # noqa: PLC0415

    from dashboard.site.storage import data_directory_error  # noqa: PLC0415

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.site.settings")
    with explained():
        try:
            django.setup()
        except OSError as error:
            raise data_directory_error(error) from None


def require_data() -> None:
    """Refuse a data directory that Hearth has never used, which is probably the wrong one."""
    from dashboard.site.environment import read_environment  # noqa: PLC0415
    from dashboard.site.storage import MAIN_DATABASE, data_directory  # noqa: PLC0415

    with explained():
        environment = read_environment()
    if not (environment.database_url or (data_directory() / MAIN_DATABASE).exists()):
        raise click.ClickException(
            f"{data_directory()} holds no data of Hearth's. Check HEARTH_DATA_DIR."
        )


def open_data_directory() -> None:
    """Load Django, and set the databases up if this is their first use.

    The audit log attributes what the command then changes to the system's user.
    """
    load_django()
    from dashboard.processes.databases import prepare_and_print_password  # noqa: PLC0415

    with explained():
        prepare_and_print_password()
    click.get_current_context().with_resource(tracing(via=Via.CLI, author=_system_user()))


def _system_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"


@contextmanager
def explained() -> Iterator[None]:
    """Report a bad setting as a one-line error, without a traceback."""
    from django.core.exceptions import ImproperlyConfigured  # noqa: PLC0415

    try:
        yield
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from None


def listens(command: Callable[..., None]) -> Callable[..., None]:
    port = click.option(
        "--port",
        default=8000,
        show_default=True,
        type=click.IntRange(1, 65535),
        metavar="PORT",
        help="The port to listen on.",
    )
    host = click.option(
        "--host",
        default="127.0.0.1",
        show_default=True,
        metavar="ADDRESS",
        help="The address to listen on.",
    )
    return host(port(command))


def check_address(host: str, port: int) -> None:
    """Check that the address can be bound.

    Run this before any setup, so that the user gets our message instead of the web server's log.
    """
    if not host:
        raise click.BadParameter("Give an address, such as 127.0.0.1.", param_hint="--host")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, family, socket.SOCK_STREAM)
        socket.create_server(found[0][4], family=family).close()
    except (socket.gaierror, UnicodeError):
        raise could_not_listen(host, port, "No such host", "--host") from None
    except OSError as error:
        option = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        raise could_not_listen(host, port, os.strerror(error.errno or 0), option) from None


def could_not_listen(
    host: str, port: int, cause: str = "It was taken meanwhile", option: str = "--port"
) -> click.ClickException:
    return click.ClickException(
        f"Could not listen on {host}:{port}: {cause}. Try another {option}."
    )
