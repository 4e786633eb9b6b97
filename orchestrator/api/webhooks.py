"""A scaling policy's `alarm_url`. Knowing the address is the only credential."""

from http import HTTPStatus
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from orchestrator import commands
from orchestrator.language.values import reveal
from orchestrator.models import Resource
from orchestrator.resources.scaling import WEBHOOK_KEY


@login_not_required
@csrf_exempt
@require_POST
def signal(request: HttpRequest, resource_id: UUID, key: str) -> HttpResponse:
    policy = Resource.objects.filter(id=resource_id, deleted_at=None).first()
    expected = reveal(policy.attributes.get(WEBHOOK_KEY)) if policy else None
    if not (policy and expected and constant_time_compare(key, expected)):
        return _error(HTTPStatus.NOT_FOUND, "EntityNotFound", "There is no such webhook.")
    try:
        commands.signal_resource(policy, by="webhook")
    except commands.Refused as refusal:
        return _error(HTTPStatus.BAD_REQUEST, "NotSupported", str(refusal))
    return JsonResponse({})


def _error(status: HTTPStatus, kind: str, message: str) -> JsonResponse:
    """In the shape that Heat's clients read."""
    body = {"code": status, "title": status.phrase, "explanation": status.description}
    error = {"type": kind, "message": message, "traceback": None}
    return JsonResponse({**body, "error": error}, status=status)
