"""The ASGI application of a web process: pages, the APIs and the live feeds."""

from dataclasses import replace
from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.core.wsgi import get_wsgi_application

from dashboard.urls import websocket_urlpatterns
from orchestrator.cloud.interactive import with_short_timeouts
from orchestrator.engine.runtime import Runtime
from orchestrator.runtime.requests import RUNTIME_KEY

from .handler import PooledHandler


def build_application(runtime: Runtime) -> Any:
    runtime, django = (
        replace(runtime, connect=with_short_timeouts(runtime.connect)),
        get_wsgi_application(),
    )

    def with_runtime(environ: dict[str, Any], start_response: Any) -> Any:
        return django(environ | {RUNTIME_KEY: runtime}, start_response)

    websockets = CookieMiddleware(URLRouter(websocket_urlpatterns))
    return ProtocolTypeRouter({"http": PooledHandler(with_runtime), "websocket": websockets})
