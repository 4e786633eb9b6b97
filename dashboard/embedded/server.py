import asyncio
import os

from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server, twisted_loop
from django.conf import settings
from django.contrib.auth.models import User
from django.utils.module_loading import import_string

from orchestrator import doorbell, tasks

from ..views.accounts import link_for
from .first_start import ADMIN, prepare
from .supervisor import Supervisor


def run(host: str, port: int, *, handle_signals: bool = True) -> bool:
    """Serve until interrupted. False if the address could not be had."""
    if "HEARTH_PUBLIC_URL" not in os.environ:
        name = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        settings.HEARTH_PUBLIC_URL = f"http://{name}:{port}"
        settings.ALLOWED_HOSTS.append(name)
    if password := prepare():
        print(f"The user '{ADMIN}' has the password {password}  (shown only now)", flush=True)
    greeting = _greeting()

    def ring(root_id: str, project_id: str) -> None:
        # The in-memory channel layer may be touched only from the loop that waits on it.
        asyncio.run_coroutine_threadsafe(doorbell.ring_async(root_id, project_id), twisted_loop)

    def ready() -> None:
        worker.start()
        print(greeting, flush=True)

    worker, runtime = Supervisor(ring), tasks.runtime()
    runtime.wake, runtime.ring = worker.wake, ring
    server = Server(
        import_string(settings.ASGI_APPLICATION),
        build_endpoint_description_strings(host=host, port=port),
        signal_handlers=handle_signals,
        ready_callable=ready,
    )
    try:
        server.run()
    finally:
        worker.stop()
    return not server.abort_start


def _greeting() -> str:
    url = settings.HEARTH_PUBLIC_URL
    lines = [f"Hearth is running at {url}/ with its data in {settings.HEARTH_DATA_DIR}"]
    if admin := User.objects.filter(username=ADMIN, is_active=True).first():
        lines.append(f"Sign in (this link works once): {url}{link_for(admin)}")
    return "\n".join([*lines, "Ctrl-C stops it."])
