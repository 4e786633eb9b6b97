"""The worker process of `hearth serve`. It exits when stdin closes, as when its parent dies."""

import os
import signal
from contextlib import suppress
from threading import Thread

import django
from django.conf import settings


def main() -> None:
    os.environ["CELERY_BROKER_URL"] = settings.CELERY_BROKER_URL  # never an inherited one
    from dashboard.processes.worker import work  # noqa: PLC0415 - both need the apps loaded
    from orchestrator.runtime import tasks  # noqa: PLC0415

    to_parent = os.dup(1)
    os.dup2(2, 1)  # keeps print() out of the pipe
    os.set_blocking(to_parent, False)

    def notify(root_id: str, project_id: str) -> None:
        with suppress(BlockingIOError, BrokenPipeError):  # pages poll too
            os.write(to_parent, f"{root_id} {project_id}\n".encode())

    def enqueue_from_stdin() -> None:
        try:
            with os.fdopen(0, closefd=False) as lines:
                for line in lines:
                    enqueue_stack(line.strip(), None)
        finally:
            os.kill(os.getpid(), signal.SIGTERM)

    enqueue_stack = tasks.enqueue_stack
    if settings.HEARTH_REDIS_URL:
        from dashboard.processes.cluster import redis  # noqa: PLC0415 - its drivers are optional

        enqueue_stack = redis.Publisher().schedule
    work(notify=notify, ready=Thread(target=enqueue_from_stdin, daemon=True).start)


if __name__ == "__main__":
    django.setup()
    main()
