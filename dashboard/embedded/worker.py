"""The child process. It ends with its input, so it never outlives a parent that was killed."""

import os
import signal
import sys
from contextlib import suppress
from threading import Thread

import django

STACKS_AT_ONCE = 8


def main() -> None:
    django.setup()
    from dashboard.site.celery import app  # noqa: PLC0415 - both need the apps loaded
    from orchestrator import tasks  # noqa: PLC0415

    bell = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not ring it
    os.set_blocking(bell, False)

    def ring(root_id: str, project_id: str) -> None:
        with suppress(BlockingIOError, BrokenPipeError):  # pages poll too
            os.write(bell, f"{root_id} {project_id}\n".encode())

    def pass_on_wakes() -> None:
        try:
            for line in sys.stdin:
                tasks.send_wake(line.strip(), None)
        finally:
            os.kill(os.getpid(), signal.SIGTERM)

    def leave(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        runtime.stopping.set()
        raise SystemExit

    runtime = tasks.runtime()
    runtime.ring = ring
    worker = app.WorkController(
        pool_cls="threads",
        concurrency=STACKS_AT_ONCE,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    signal.signal(signal.SIGTERM, leave)
    Thread(target=pass_on_wakes, daemon=True).start()
    worker.start()


if __name__ == "__main__":
    main()
