from collections.abc import Callable, Iterable
from http import HTTPStatus

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from orchestrator.json_bodies import BadBody, read_json
from orchestrator.models import Project

from ..addresses import base_url
from . import documents
from .errors import Denied, Throttled, error_response, no_valid_token, only_plans
from .sign_in import sign_in
from .tokens import Token, read_token, write_token

LONGEST_BODY = 64 * 1024

View = Callable[..., HttpResponse]


def endpoint(**views: View) -> View:
    """Build the Django view for one URL from a view per HTTP method. With none, it answers 404."""
    if "GET" in views:
        views["HEAD"] = views["GET"]

    @login_not_required
    @csrf_exempt
    @never_cache
    def dispatch(request: HttpRequest, **arguments: str) -> HttpResponse:
        if not views:
            advice = (
                "Hearth's identity service only signs in. Manage users and projects at /admin/."
            )
            return error_response(request, HTTPStatus.NOT_FOUND, advice)
        if (view := views.get(request.method or "")) is None:
            allowed = ", ".join(views)
            response = error_response(request, HTTPStatus.METHOD_NOT_ALLOWED, f"Use {allowed}.")
            response["Allow"] = allowed
            return response
        try:
            return view(request, **arguments)
        except (Denied, BadBody) as refusal:
            response = error_response(request, refusal.status, str(refusal))
            if isinstance(refusal, Throttled):
                response["Retry-After"] = refusal.seconds
            return response

    return dispatch


def versions(request: HttpRequest) -> HttpResponse:
    body = {"versions": {"values": [documents.version(base_url(request))]}}
    return JsonResponse(body, status=HTTPStatus.MULTIPLE_CHOICES)


def version(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"version": documents.version(base_url(request))})


def issue(request: HttpRequest) -> HttpResponse:
    token = sign_in(request, read_json(request, LONGEST_BODY))
    return _token_response(request, token, write_token(token), HTTPStatus.CREATED)


def validate(request: HttpRequest) -> HttpResponse:
    own, text = _own_token(request), request.headers.get("X-Subject-Token", "")
    if (subject := read_token(text)) is None:
        raise Denied(404, "The token in X-Subject-Token is missing, expired or revoked.")
    if subject.user != own.user:
        raise Denied(403, "You can validate only your own tokens.")
    return _token_response(request, subject, text, HTTPStatus.OK)


def projects(request: HttpRequest, user_id: str | None = None) -> HttpResponse:
    token, base = _own_token(request), base_url(request)
    if user_id not in (None, str(token.user.pk)):
        raise Denied(403, "You can list only your own projects.")
    found = (it for it in _own_projects(token) if request.GET.get("name", it.name) == it.name)
    return _listing(request, projects=[documents.show_project(it, base) for it in found])


def project(request: HttpRequest, project_id: str) -> HttpResponse:
    found = (it for it in _own_projects(_own_token(request)) if it.id == project_id)
    if (own := next(found, None)) is None:
        raise Denied(404, "None of your projects has that id.")
    return JsonResponse({"project": documents.show_project(own, base_url(request))})


def catalog(request: HttpRequest) -> HttpResponse:
    if (caller := _own_token(request).caller) is None:
        raise Denied(403, "A catalog is a project's. Sign in with a project's scope.")
    return _listing(request, catalog=documents.catalog(caller.project, base_url(request)))


def _own_projects(token: Token) -> Iterable[Project]:
    found = Project.objects.readable_by(token.user)
    return found.filter(id=token.credential.project_id) if token.credential else found


def _own_token(request: HttpRequest) -> Token:
    if (token := read_token(request.headers.get("X-Auth-Token", ""))) is None:
        raise no_valid_token()
    if token.credential and token.credential.plan_only:
        raise only_plans()
    return token


def _token_response(request: HttpRequest, token: Token, text: str, status: int) -> HttpResponse:
    with_catalog = "nocatalog" not in request.GET
    body = documents.show_token(token, base_url(request), with_catalog=with_catalog)
    return JsonResponse(body, status=status, headers={"X-Subject-Token": text})


def _listing(request: HttpRequest, **items: list[documents.Json]) -> HttpResponse:
    links = {"self": base_url(request) + request.path, "previous": None, "next": None}
    return JsonResponse({**items, "links": links})
