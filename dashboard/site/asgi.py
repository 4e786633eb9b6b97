import os

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware

from dashboard.processes.handler import PooledHandler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.site.settings")
django.setup(set_prefix=False)

from dashboard.urls import websocket_urlpatterns  # noqa: E402 - needs the apps loaded

application = ProtocolTypeRouter(
    {"http": PooledHandler(), "websocket": CookieMiddleware(URLRouter(websocket_urlpatterns))}
)
