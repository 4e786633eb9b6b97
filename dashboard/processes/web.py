from collections.abc import Callable

from daphne.endpoints import build_endpoint_description_strings
from django.conf import settings
from django.utils.module_loading import import_string

from orchestrator.cloud.impatient import impatiently
from orchestrator.runtime import tasks

from .bodies import BoundedServer
from .startup import condense_outages, tune_garbage_collector


def listen(host: str, port: int, *, ready: Callable[[], None], handle_signals: bool = True) -> bool:
    """Serves until interrupted. Returns False if it could not listen on the address."""
    runtime = tasks.runtime()
    runtime.connect = impatiently(runtime.connect)
    server = BoundedServer(
        import_string(settings.ASGI_APPLICATION),
        build_endpoint_description_strings(host=host, port=port),
        signal_handlers=handle_signals,
        ready_callable=ready,
    )
    condense_outages()
    tune_garbage_collector()
    server.run()
    return not server.abort_start
