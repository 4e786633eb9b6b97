"""Signals from alarms and guests. The key in the address, or in a header, is the credential."""

import json
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from orchestrator import commands
from orchestrator.language.values import reveal
from orchestrator.models import Resource
from orchestrator.resources.registry import implementation
from orchestrator.resources.webhooks import WEBHOOK_KEY, Listener

LONGEST_REPORT = 1024 * 1024


@login_not_required
@csrf_exempt
@require_http_methods(["POST", "PUT"])
def signal(request: HttpRequest, resource_id: UUID, key: str = "") -> HttpResponse:
    resource = Resource.objects.filter(id=resource_id, deleted_at=None).first()
    expected = reveal(resource.attributes.get(WEBHOOK_KEY)) if resource else None
    key = key or request.headers.get("X-Auth-Token", "")
    if not (resource and expected and constant_time_compare(key, expected)):
        return _error(HTTPStatus.NOT_FOUND, "EntityNotFound", "There is no such webhook.")
    try:
        if isinstance(implementation(resource.implementation), Listener):
            commands.report_to_resource(resource, _report(request), by="webhook")
        else:
            commands.signal_resource(resource, by="webhook")
    except commands.Refused as refusal:
        return _error(HTTPStatus.BAD_REQUEST, "NotSupported", str(refusal))
    return JsonResponse({})


def _report(request: HttpRequest) -> dict[str, Any]:
    """As in Heat, a body that is no JSON object counts as empty: scripts send all sorts."""
    if len(body := request.read(LONGEST_REPORT + 1)) > LONGEST_REPORT:
        raise commands.Refused(f"A signal may be up to {LONGEST_REPORT:,} bytes long.")
    if not (text := body.decode(errors="replace").strip()).startswith("{"):
        return {}
    try:
        report = json.loads(text, strict=False)
        json.dumps(report, allow_nan=False, ensure_ascii=False).encode()  # Python reads too much
    except (ValueError, RecursionError):
        raise commands.Refused("The body starts like JSON, but is not.") from None
    return dict(report)


def _error(status: HTTPStatus, kind: str, message: str) -> JsonResponse:
    """In the shape that Heat's clients read."""
    body = {"code": status, "title": status.phrase, "explanation": status.description}
    error = {"type": kind, "message": message, "traceback": None}
    return JsonResponse({**body, "error": error}, status=status)
