"""API versions, build info and the list of workers."""

from http import HTTPStatus
from importlib.metadata import version

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt

from orchestrator.models import Worker
from orchestrator.models.workers import REPORT_INTERVAL

from ..addresses import base_url
from .calls import Call, Json, link
from .errors import forbidden


@login_not_required
@csrf_exempt
def versions(request: HttpRequest) -> HttpResponse:
    v1 = {"id": "v1.0", "status": "CURRENT", "links": [link(f"{base_url(request)}/v1/")]}
    return JsonResponse({"versions": [v1]}, status=HTTPStatus.MULTIPLE_CHOICES)


def build_info(call: Call) -> Json:
    revision = {"revision": f"hearth {version('hearth-orchestrator')}"}
    return {"api": revision, "engine": revision}


def services(call: Call) -> Json:
    if not call.caller.user.is_superuser:
        raise forbidden("Only an administrator may list the workers.")
    return {"services": list(map(_service, Worker.objects.order_by("started_at")))}


def _service(worker: Worker) -> Json:
    return {
        "id": worker.id,
        "engine_id": worker.id,
        "binary": "hearth-worker",
        "topic": "engine",
        "host": worker.host,
        "hostname": worker.host,
        "report_interval": REPORT_INTERVAL.seconds,
        "created_at": worker.started_at.replace(tzinfo=None).isoformat(),
        "updated_at": worker.seen_at.replace(tzinfo=None).isoformat(),
        "deleted_at": None,
        "status": "up" if worker.is_up(timezone.now()) else "down",
    }
