"""The worker process of `hearth serve`. It exits when stdin closes, as when its parent dies."""

import os
import signal
import sys
from contextlib import suppress
from threading import Thread

import django
from django.conf import settings


def main() -> None:
    django.setup()
    from dashboard.processes.worker import work  # noqa: PLC0415 - both need the apps loaded
    from orchestrator.runtime import tasks  # noqa: PLC0415

    to_parent = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # keeps print() out of the pipe
    os.set_blocking(to_parent, False)

    def notify(root_id: str, project_id: str) -> None:
        with suppress(BlockingIOError, BrokenPipeError):  # pages poll too
            os.write(to_parent, f"{root_id} {project_id}\n".encode())

    def enqueue_from_stdin() -> None:
        try:
            for line in sys.stdin:
                enqueue_stack(line.strip(), None)
        finally:
            os.kill(os.getpid(), signal.SIGTERM)

    enqueue_stack = tasks.enqueue_stack
    if settings.HEARTH_REDIS_URL:
        from dashboard.processes.cluster import redis  # noqa: PLC0415 - its drivers are optional

        enqueue_stack = redis.Publisher().schedule
    work(notify=notify, ready=Thread(target=enqueue_from_stdin, daemon=True).start)


if __name__ == "__main__":
    main()
