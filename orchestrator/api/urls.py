from django.urls import include, path, re_path

from orchestrator.resources.nova.guest import GUEST_PATH
from orchestrator.resources.webhooks import WEBHOOK_PATH

from . import guests, sandbox
from .webhooks import signal

_WEBHOOK = WEBHOOK_PATH.format(resource_id="<uuid:resource_id>")

urlpatterns = [
    path(_WEBHOOK, signal),
    path(f"{_WEBHOOK}/<key>", signal),
    path(GUEST_PATH.format(resource_id="<uuid:resource_id>", key="<key>"), guests.document),
    path("", include("orchestrator.api.identity.urls")),
    path("", include("orchestrator.api.heat.urls")),
    re_path(r"^sandbox/(?P<name>[^/]+)(?P<path>/.*)?$", sandbox.call),
]
