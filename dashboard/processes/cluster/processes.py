# ruff: noqa: PLC0415 - a worker needs no Twisted, and the drivers may not be installed

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from dashboard.processes import worker
from dashboard.processes.startup import start
from dashboard.site.environment import read_environment
from orchestrator.runtime.production import build_runtime

if TYPE_CHECKING:
    from .redis import Publisher

_REQUIRED = ("HEARTH_DATABASE_URL", "HEARTH_REDIS_URL", "HEARTH_SECRET_KEY", "HEARTH_PUBLIC_URL")


def run_web(host: str, port: int) -> bool:
    """Serves until interrupted. Returns False if it could not listen on the address."""
    from dashboard.processes.web import listen

    publisher = _join_cluster()
    runtime = build_runtime(wake=publisher.schedule, notify=publisher.notify)
    try:
        return listen(
            runtime, host, port, ready=_announce(f"Hearth is listening on {host}:{port}.")
        )
    finally:
        publisher.flush()


def run_worker() -> None:
    publisher, ready = _join_cluster(), _announce("Hearth's worker is running.")
    worker.work(notify=publisher.notify, requeue=publisher.schedule, ready=ready)
    publisher.flush()


def _join_cluster() -> "Publisher":
    given = read_environment().model_dump(by_alias=True)
    if missing := [name for name in _REQUIRED if not given[name]]:
        raise ImproperlyConfigured(
            f"Set {', '.join(missing)}, to the same in every process."
            " On one machine, `hearth serve` needs no settings."
        )
    from .redis import Publisher

    os.environ["CELERY_BROKER_URL"] = settings.CELERY_BROKER_URL  # never an inherited one
    start()
    return Publisher()


def _announce(message: str) -> Callable[[], None]:
    return lambda: print(f"{message} Ctrl-C stops it.", flush=True)
