"""Answers 503, in the caller's error format, while the database or Keystone is down."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from orchestrator.api.heat import errors as heat
from orchestrator.api.identity import errors as identity
from orchestrator.ops import outages
from orchestrator.sandbox.rest import Refusal
from orchestrator.sandbox.services import SERVICES

from . import UNLOGGED

RETRY_SECONDS = 5
_STATUS = HTTPStatus.SERVICE_UNAVAILABLE


def response_to_outage(request: HttpRequest, error: Exception) -> HttpResponse:
    response = _shaped(request, outages.report(error))
    response["Retry-After"] = RETRY_SECONDS
    request.META[UNLOGGED] = True  # `report` has logged the outage, and a path may be a secret
    return response


def _shaped(request: HttpRequest, message: str) -> HttpResponse:
    match = request.resolver_match
    assert match is not None
    if match.route.startswith("^identity"):
        return identity.error_response(request, _STATUS, message)
    if match.route.startswith("^sandbox") and (service := SERVICES.get(match.kwargs["name"])):
        return JsonResponse(service.error_body(Refusal(_STATUS, message)), status=_STATUS)
    if match.func.__module__.startswith("orchestrator.api."):
        return heat.error_response(_STATUS, "ServiceUnavailable", message)
    return unavailable_page(request, "The database is unavailable", message)


def unavailable_page(request: HttpRequest, heading: str, message: str) -> HttpResponse:
    """A 503 page. It is rendered without the request, since loading its user would fail again."""
    if "text/html" not in request.headers.get("Accept", ""):
        return JsonResponse({"error": message}, status=_STATUS)
    context = {"heading": heading, "message": message}
    return HttpResponse(render_to_string("503.html", context), status=_STATUS)
