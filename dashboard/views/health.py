from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse

from orchestrator.models import Project


@login_not_required
def check(request: HttpRequest) -> JsonResponse:
    Project.objects.exists()  # answers 503 if the database does not
    return JsonResponse({"status": "ok"})
