from django.urls import include, path

from orchestrator.resources.webhooks import WEBHOOK_PATH

from .webhooks import signal

_WEBHOOK = WEBHOOK_PATH.format(resource_id="<uuid:resource_id>")

urlpatterns = [
    path(_WEBHOOK, signal),
    path(f"{_WEBHOOK}/<key>", signal),
    path("", include("orchestrator.api.identity.urls")),
    path("", include("orchestrator.api.heat.urls")),
]
