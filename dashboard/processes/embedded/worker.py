"""The child process. It ends with its input, so it never outlives a parent that was killed."""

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

    subscription = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not ring it
    os.set_blocking(subscription, False)

    def notify(root_id: str, project_id: str) -> None:
        with suppress(BlockingIOError, BrokenPipeError):  # pages poll too
            os.write(subscription, f"{root_id} {project_id}\n".encode())

    def pass_on_wakes() -> None:
        try:
            for line in sys.stdin:
                send_wake(line.strip(), None)
        finally:
            os.kill(os.getpid(), signal.SIGTERM)

    send_wake = tasks.send_wake
    if settings.HEARTH_REDIS_URL:
        from dashboard.processes.cluster import redis  # noqa: PLC0415 - its drivers are optional

        send_wake = redis.Courier().wake
    tasks.runtime().notify = notify
    work(ready=Thread(target=pass_on_wakes, daemon=True).start)


if __name__ == "__main__":
    main()
