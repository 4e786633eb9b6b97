from http import HTTPStatus

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from orchestrator.api.heat.errors import error_response
from orchestrator.api.heat.service import versions
from orchestrator.language.limits import how_to_raise
from orchestrator.ops.consistent_reads import snapshot

from . import Handler


def presume_tls(get_response: Handler) -> Handler:
    """Assume HTTPS if a TLS proxy sends no scheme header.

    Otherwise each page would redirect to itself.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.SECURE_PROXY_SSL_HEADER:
            request.META.setdefault(*settings.SECURE_PROXY_SSL_HEADER)
        return get_response(request)

    return middleware


def refuse_large_requests(get_response: Handler) -> Handler:
    """Answer 413 to a request over the size limit. Django's own limit ignores uploaded files."""

    def middleware(request: HttpRequest) -> HttpResponse:
        most = settings.HEARTH_LIMITS.request_bytes
        length = request.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length[:20]) <= most:
            return get_response(request)
        context = {"most": most, "advice": how_to_raise("request_bytes")}
        if request.path.startswith("/v1/") or _wants_json(request):
            message = "A request may be up to {most:,} bytes long. {advice}".format(**context)
            return error_response(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "RequestLimitExceeded", message
            )
        return render(request, "413.html", context, status=HTTPStatus.REQUEST_ENTITY_TOO_LARGE)

    return middleware


def read_from_one_snapshot(get_response: Handler) -> Handler:
    """Run a view's queries on one database snapshot, so that workers' commits cannot make them
    disagree.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        with snapshot():
            return get_response(request)

    return middleware


def tell_programs_the_versions(get_response: Handler) -> Handler:
    """Answer a program's request for `/` with the API versions, as Heat's clients expect."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path == "/" and not _is_from_a_browser(request):
            return versions(request)
        return get_response(request)

    return middleware


def _is_from_a_browser(request: HttpRequest) -> bool:
    """A browser names HTML when it opens a page, and sends its cookies when a script asks."""
    names_html = "text/html" in request.headers.get("Accept", "")
    return not _wants_json(request) and (names_html or bool(request.COOKIES))


def _wants_json(request: HttpRequest) -> bool:
    return request.get_preferred_type(["text/html", "application/json"]) == "application/json"
