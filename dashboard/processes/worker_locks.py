"""Tells at once that a worker with the same data directory has died, so that no lease is awaited.

Each worker locks a file of its own. The kernel frees the lock when the process ends, however it
ends, and never while it is only paused. Workers elsewhere are not seen, and their leases run out.
"""

import fcntl
import os
import socket
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from django.conf import settings

from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.store import end_leases
from orchestrator.runtime.heartbeat import Heartbeat


def register_worker() -> str:
    """Returns a new id for this process, whose file stays locked for as long as it lives."""
    _folder().mkdir(mode=0o700, exist_ok=True)
    path = _folder() / str(uuid4())
    fcntl.flock(descriptor := os.open(path, os.O_CREAT | os.O_WRONLY, 0o600), fcntl.LOCK_EX)
    os.write(descriptor, _identity(descriptor))
    path.rename(path.with_suffix(".lock"))  # only now, or another would find it unlocked
    return path.name


def take_over_from_dead_workers(runtime: Runtime) -> None:
    for path in _folder().glob("*.lock"):
        with suppress(BlockingIOError, FileNotFoundError), path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if file.read() == _identity(file.fileno()):
                end_leases(path.stem, runtime.now())
                Heartbeat(path.stem).leave()
            path.unlink()


def _identity(descriptor: int) -> bytes:
    """A copy of a living worker's file, or its view from another host, may be unlocked too."""
    return f"{socket.gethostname()} {os.fstat(descriptor).st_ino}".encode()


def _folder() -> Path:
    return Path(settings.HEARTH_DATA_DIR, "workers")
