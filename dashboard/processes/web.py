from collections.abc import Callable

from daphne.endpoints import build_endpoint_description_strings

from orchestrator.engine.runtime import Runtime

from .application import build_application
from .bodies import BoundedServer
from .startup import condense_outages, tune_garbage_collector


def listen(
    runtime: Runtime,
    host: str,
    port: int,
    *,
    ready: Callable[[], None],
    handle_signals: bool = True,
) -> bool:
    """Serves until interrupted. Returns False if it could not listen on the address."""
    server = BoundedServer(
        build_application(runtime),
        build_endpoint_description_strings(host=host, port=port),
        signal_handlers=handle_signals,
        ready_callable=ready,
    )
    condense_outages()
    tune_garbage_collector()
    server.run()
    return not server.abort_start
