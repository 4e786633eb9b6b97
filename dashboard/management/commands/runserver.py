from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.core.management.commands import runserver
from django.utils import autoreload


class Command(runserver.Command):
    help = "Runs `hearth serve`, and again when the code changes."
    addr: str
    port: str

    def inner_run(self, *args: Any, **options: Any) -> None:
        """Django's own server has neither websockets nor a worker."""
        from dashboard.processes.embedded.server import run  # noqa: PLC0415 - needs the apps loaded

        autoreload.raise_last_exception()
        settings.WHITENOISE_AUTOREFRESH = True  # static files change too
        if not run(self.addr, int(self.port), handle_signals=not options["use_reloader"]):
            raise CommandError(f"Could not listen on {self.addr}:{self.port}.")
