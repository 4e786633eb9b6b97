from django.urls import path

from orchestrator.resources.scaling import WEBHOOK_PATH

from .webhooks import signal

urlpatterns = [
    path(WEBHOOK_PATH.format(resource_id="<uuid:resource_id>", key="<key>"), signal),
]
