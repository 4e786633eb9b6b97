from django.urls import include, path, re_path

from orchestrator.resources.webhooks import WEBHOOK_PATH

from . import sandbox
from .webhooks import signal

_WEBHOOK = WEBHOOK_PATH.format(resource_id="<uuid:resource_id>")

urlpatterns = [
    path(_WEBHOOK, signal),
    path(f"{_WEBHOOK}/<key>", signal),
    path("", include("orchestrator.api.identity.urls")),
    path("", include("orchestrator.api.heat.urls")),
    re_path(r"^sandbox/(?P<name>[^/]+)(?P<path>/.*)?$", sandbox.call),
]
