import os

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.core.wsgi import get_wsgi_application

from dashboard.processes.handler import PooledHandler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.site.settings")
_http = PooledHandler(get_wsgi_application())

from dashboard.urls import websocket_urlpatterns  # noqa: E402 - needs the apps loaded

application = ProtocolTypeRouter(
    {"http": _http, "websocket": CookieMiddleware(URLRouter(websocket_urlpatterns))}
)
