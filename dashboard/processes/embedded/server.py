import asyncio

from django.conf import settings
from django.contrib.auth.models import User

from dashboard.processes.databases import ADMIN
from dashboard.processes.startup import close_databases, start
from dashboard.site.environment import host_in_url, read_environment
from dashboard.views.sign_in import link_for
from orchestrator.runtime import broadcast
from orchestrator.runtime.production import build_runtime

from .supervisor import Supervisor


def run(host: str, port: int, *, handle_signals: bool = True) -> bool:
    """Serves until interrupted. Returns False if it could not listen on the address."""
    if not read_environment().public_url:
        address = host.strip("[]")
        name = "127.0.0.1" if address in ("0.0.0.0", "::") else host_in_url(address)
        settings.HEARTH_PUBLIC_URL = f"http://{name}:{port}"
        settings.ALLOWED_HOSTS.append(name)
        settings.CSRF_TRUSTED_ORIGINS = [settings.HEARTH_PUBLIC_URL]  # replaces the default
    start()
    greeting = _greeting()
    close_databases()
    worker = Supervisor()  # it forks, so before Twisted opens its event loop
    from daphne.server import twisted_loop  # noqa: PLC0415

    from dashboard.processes.web import listen  # noqa: PLC0415

    def notify(root_id: str, project_id: str) -> None:
        # The in-memory channel layer is not thread-safe, so this runs on the server's event loop.
        asyncio.run_coroutine_threadsafe(broadcast.notify_async(root_id, project_id), twisted_loop)

    def ready() -> None:
        worker.watch(notify)
        print(greeting, flush=True)

    runtime = build_runtime(wake=worker.schedule, notify=notify)
    try:
        return listen(
            runtime, host, port, ready=ready, stopping=worker.stop, handle_signals=handle_signals
        )
    finally:
        worker.stop()
        worker.wait()


def _greeting() -> str:
    url = settings.HEARTH_PUBLIC_URL
    lines = [f"Hearth is running at {url}/ with its data in {settings.HEARTH_DATA_DIR}"]
    if admin := User.objects.filter(username=ADMIN, is_active=True).first():
        lines.append(f"Sign in (this link works once): {url}{link_for(admin)}")
    return "\n".join([*lines, "Ctrl-C stops it."])
