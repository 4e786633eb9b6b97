from collections.abc import Callable

from daphne.endpoints import build_endpoint_description_strings

from orchestrator.engine.runtime import Runtime

from .application import build_application
from .bodies import BoundedServer
from .draining import DrainingServer
from .startup import condense_outages, tune_garbage_collector


class _Server(BoundedServer, DrainingServer):
    pass


def listen(
    runtime: Runtime,
    host: str,
    port: int,
    *,
    ready: Callable[[], None],
    stopping: Callable[[], None] = lambda: None,
    handle_signals: bool = True,
) -> bool:
    """Serves until interrupted. Returns False if it could not listen on the address."""
    server = _Server(
        build_application(runtime),
        build_endpoint_description_strings(host=host, port=port),
        signal_handlers=handle_signals,
        ready_callable=ready,
        stopping=stopping,
    )
    condense_outages()
    tune_garbage_collector()
    server.run()
    return not server.abort_start
