"""What the editor asks for as the user types. Nothing is stored."""

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_GET, require_POST

from dashboard.presenters.completions import vocabulary

from ..forms.files import FilesForm
from .access import find_project
from .drafts.steps import as_json


@require_GET
def completions(request: HttpRequest, project_id: str) -> JsonResponse:
    find_project(request, project_id, to_change=True)
    return JsonResponse(vocabulary())


@require_POST
def problems(request: HttpRequest, project_id: str) -> JsonResponse:
    find_project(request, project_id, to_change=True)
    return JsonResponse({"problems": as_json(FilesForm.posted(request, project_id).problems())})
