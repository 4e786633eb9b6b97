from http import HTTPStatus

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from dashboard.middleware import UNLOGGED
from orchestrator.models import Project
from orchestrator.ops.metrics import Metrics
from orchestrator.runtime.heartbeat import living_workers
from orchestrator.runtime.requests import runtime_of


@login_not_required
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    Project.objects.exists()  # the middleware answers 503 if this fails
    return JsonResponse({"status": "ok"})


@login_not_required
@require_safe
@never_cache
def readiness(request: HttpRequest) -> JsonResponse:
    if living_workers().exists():
        return JsonResponse({"status": "ok"})
    request.META[UNLOGGED] = True  # every open page asks
    return JsonResponse({"status": "no worker"}, status=HTTPStatus.SERVICE_UNAVAILABLE)


@login_not_required
@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    """Prometheus metrics. They cover all projects, so they need the token or a superuser."""
    if _has_the_token(request) or request.user.is_superuser:
        return HttpResponse(
            generate_latest(Metrics(runtime_of(request))),
            content_type=CONTENT_TYPE_PLAIN_0_0_4,
        )
    return HttpResponse(
        "Send the value of HEARTH_METRICS_TOKEN as a bearer token, or sign in as a superuser.\n",
        content_type="text/plain",
        status=HTTPStatus.UNAUTHORIZED,
        headers={"WWW-Authenticate": "Bearer"},
    )


def _has_the_token(request: HttpRequest) -> bool:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    token = settings.HEARTH_METRICS_TOKEN
    return bool(token) and scheme.lower() == "bearer" and constant_time_compare(given, token)
