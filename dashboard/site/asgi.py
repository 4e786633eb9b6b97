import os

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.site.settings")
_pages = get_asgi_application()

from dashboard.urls import websocket_urlpatterns  # noqa: E402 - needs the apps loaded

application = ProtocolTypeRouter(
    {"http": _pages, "websocket": CookieMiddleware(URLRouter(websocket_urlpatterns))}
)
