# ruff: noqa: PLC0415 - a worker needs no Twisted, and the drivers may not be installed

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from dashboard.processes import worker
from dashboard.processes.startup import start
from dashboard.site.environment import read_environment
from orchestrator.runtime import tasks

if TYPE_CHECKING:
    from .redis import Courier

_SHARED = ("HEARTH_DATABASE_URL", "HEARTH_REDIS_URL", "HEARTH_SECRET_KEY", "HEARTH_PUBLIC_URL")


def run_web(host: str, port: int) -> bool:
    """Serve until interrupted. False if the address could not be had."""
    from dashboard.processes.web import listen

    _join()
    return listen(host, port, ready=_announce(f"Hearth is listening on {host}:{port}."))


def run_worker() -> None:
    worker.work(hand_back=_join().wake, ready=_announce("Hearth's worker is running."))


def _join() -> "Courier":
    given = read_environment().model_dump(by_alias=True)
    if lacking := [name for name in _SHARED if not given[name]]:
        raise ImproperlyConfigured(
            f"Set {', '.join(lacking)}, to the same in every process."
            " On one machine, `hearth serve` needs no settings."
        )
    from .redis import Courier

    os.environ["CELERY_BROKER_URL"] = settings.CELERY_BROKER_URL  # not another program's
    start()
    runtime, courier = tasks.runtime(), Courier()
    runtime.wake, runtime.notify = courier.wake, courier.notify
    return courier


def _announce(news: str) -> Callable[[], None]:
    return lambda: print(f"{news} Ctrl-C stops it.", flush=True)
