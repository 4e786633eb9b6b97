import click

from .startup import could_not_listen, explained, listens, load_django


@click.command()
@listens
def web(host: str, port: int) -> None:
    """Run the dashboard and the API of a cluster, with no worker."""
    load_django()
    from dashboard.cluster.processes import run_web  # noqa: PLC0415

    with explained():
        if not run_web(host, port):
            raise could_not_listen(host, port)


@click.command()
def worker() -> None:
    """Run one of a cluster's workers."""
    load_django()
    from dashboard.cluster.processes import run_worker  # noqa: PLC0415

    with explained():
        run_worker()
