"""Signals from alarms and guests. The key in the address, or in a header, is the credential."""

from http import HTTPStatus
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from orchestrator import commands
from orchestrator.models import Resource
from orchestrator.ops.tracing import Via, tracing
from orchestrator.resources.registry import names_of
from orchestrator.resources.webhooks import WEBHOOK_KEY, SignalReceiver
from orchestrator.runtime.requests import runtime_of

from .heat.errors import error_response, response_to
from .keys import holder_of
from .signals import deliver, read_report


def owner_of_webhook(resource_id: UUID, key: str) -> Resource | None:
    return holder_of(key, resource_id, WEBHOOK_KEY)


@login_not_required
@csrf_exempt
@require_http_methods(["POST", "PUT"])
def signal(request: HttpRequest, resource_id: UUID, key: str = "") -> HttpResponse:
    key = key or request.headers.get("X-Auth-Token", "")
    if (resource := owner_of_webhook(resource_id, key)) is None:
        return error_response(HTTPStatus.NOT_FOUND, "EntityNotFound", "There is no such webhook.")
    is_guest = resource.implementation in names_of(SignalReceiver)
    try:
        with tracing(via=Via.GUEST if is_guest else Via.WEBHOOK):
            deliver(runtime_of(request), resource, read_report(request), "webhook")
    except commands.Refused as refusal:
        return response_to(refusal)
    return JsonResponse({})
