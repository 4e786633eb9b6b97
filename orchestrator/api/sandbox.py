"""The sandbox's services over HTTP, so that OpenStack's clients can see what a stack made."""

from http import HTTPStatus
from typing import Any
from urllib.parse import unquote

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from orchestrator.json_bodies import BadBody, read_bytes, read_json
from orchestrator.runtime.requests import runtime_of
from orchestrator.sandbox.dispatch import answer
from orchestrator.sandbox.rest import Refusal, Service, unpack
from orchestrator.sandbox.services import SERVICES

from .addresses import base_url
from .identity.errors import Denied, error_response, no_valid_token
from .identity.tokens import Caller, caller_of

LONGEST_BODY = 112 * 1024  # as in Nova


@login_not_required
@csrf_exempt
def call(request: HttpRequest, name: str, path: str = "") -> HttpResponse:
    if (service := SERVICES.get(name)) is None:
        message = f"The simulated cloud has only these services: {', '.join(SERVICES)}."
        return error_response(request, HTTPStatus.NOT_FOUND, message)
    if versions := service.discovery(f"{base_url(request)}/sandbox/{name}", path):
        return JsonResponse(versions)
    try:
        if (caller := caller_of(request)) is None:
            raise no_valid_token()
    except Denied as denial:
        return error_response(request, denial.status, str(denial))
    method, query = request.method or "", request.META.get("QUERY_STRING", "")
    try:
        _check_access(caller, method)
        sent = _read(service, request, path + unquote(query))
    except Refusal as refusal:
        return JsonResponse(service.error_body(refusal), status=refusal.status)
    asked = (service, caller.project.id, runtime_of(request).now(), method, path, query, sent)
    status, body = answer(
        *asked,
        may_change=caller.may_change,
        is_admin=caller.user.is_superuser,
        headers=request.headers,
    )
    reply = unpack(body)
    if reply.body is None or isinstance(reply.body, bytes):
        return HttpResponse(reply.body or b"", status=status, headers=reply.headers)
    return JsonResponse(reply.body, status=status, headers=reply.headers, safe=False)


def _check_access(caller: Caller, method: str) -> None:
    if not caller.project.is_simulated:
        message = f"The project '{caller.project}' is on a real cloud. Ask that cloud instead."
        raise Refusal(403, message, "PolicyNotAuthorized")
    if method not in ("GET", "HEAD") and not caller.may_change:
        message = f"You can read the project '{caller.project}', but not change it."
        raise Refusal(403, message, "PolicyNotAuthorized")


def _read(service: Service, request: HttpRequest, address: str) -> Any:
    if "\0" in address:
        raise Refusal(400, "The address must not hold a NUL character.", "HTTPBadRequest")
    try:
        return (read_bytes if service.takes_bytes else read_json)(request, LONGEST_BODY)
    except BadBody as fault:
        raise Refusal(fault.status, str(fault), "HTTPBadRequest") from None
