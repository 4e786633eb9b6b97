import click

from .startup import check_address, could_not_listen, explained, listens, load_django

_SETTINGS = (
    "Every process needs the same HEARTH_DATABASE_URL, HEARTH_REDIS_URL, HEARTH_SECRET_KEY and"
    " HEARTH_PUBLIC_URL."
)


@click.command(epilog=_SETTINGS)
@listens
def web(host: str, port: int) -> None:
    """Run the dashboard and the API of a cluster, with no worker."""
    check_address(host, port)
    load_django()
    from dashboard.processes.cluster.processes import run_web  # noqa: PLC0415

    with explained():
        if not run_web(host, port):
            raise could_not_listen(host, port)


@click.command(epilog=_SETTINGS)
def worker() -> None:
    """Run one of a cluster's workers."""
    load_django()
    from dashboard.processes.cluster.processes import run_worker  # noqa: PLC0415

    with explained():
        run_worker()
