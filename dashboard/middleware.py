from collections.abc import Callable
from http import HTTPStatus

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from orchestrator.language.limits import how_to_raise

Handler = Callable[[HttpRequest], HttpResponse]


def refuse_large_requests(get_response: Handler) -> Handler:
    """Django's own limit does not count uploaded files."""

    def middleware(request: HttpRequest) -> HttpResponse:
        most = settings.HEARTH_LIMITS.request_bytes
        if int(request.headers.get("Content-Length") or 0) <= most:
            return get_response(request)
        context = {"most": most, "advice": how_to_raise("request_bytes")}
        return render(request, "413.html", context, status=HTTPStatus.REQUEST_ENTITY_TOO_LARGE)

    return middleware
