"""The application that each server pretends to run, as probes and metrics see it."""

from datetime import datetime, timedelta
from enum import StrEnum

from .models import Server

METADATA_KEY = "sandbox_app"
"""With the value `broken` a server fails its probes. With `faulty` it only answers with errors."""
RESTARTED = "restarted"
"""A key in `Server.options`, set once the server has booted a second time."""


class AppState(StrEnum):
    STARTING = "starting"
    UP = "up"
    FAULTY = "faulty"
    DOWN = "down"

    @property
    def passes_probes(self) -> bool:
        return self in (AppState.UP, AppState.FAULTY)


def start_app(server: Server, now: datetime, *, is_first_boot: bool) -> None:
    server.app_up_at = now + timedelta(seconds=server.tenant.app_seconds)
    if not is_first_boot:
        server.options[RESTARTED] = True


def app_state(server: Server, now: datetime) -> AppState:
    """STARTING is only for the first boot. During a later one the application is DOWN."""
    if server.status != "ACTIVE":
        return AppState.STARTING if server.status == "BUILD" else AppState.DOWN
    if server.app_up_at and now < server.app_up_at:
        return AppState.DOWN if server.options.get(RESTARTED) else AppState.STARTING
    release = server.metadata.get(METADATA_KEY)
    if server.app_fails or release == "broken":
        return AppState.DOWN
    return AppState.FAULTY if release == "faulty" else AppState.UP
