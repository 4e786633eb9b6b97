"""Highlighting and validation for the editor, as the user types. Nothing is stored."""

from django.http import HttpRequest, JsonResponse
from django.utils.text import normalize_newlines
from django.views.decorators.http import require_POST

from dashboard.presenters.highlighting import coloured

from ..forms.files import FilesForm
from .access import find_project


@require_POST
def colours(request: HttpRequest, project_id: str) -> JsonResponse:
    find_project(request, project_id, to_change=True)
    return JsonResponse({"lines": coloured(normalize_newlines(request.POST.get("text", "")))})


@require_POST
def problems(request: HttpRequest, project_id: str) -> JsonResponse:
    find_project(request, project_id, to_change=True)
    found = [
        {
            "file": it.file,
            "line": it.line,
            "severity": it.severity,
            "text": f"{it.what} {it.advice}",
        }
        for it in FilesForm.posted(request, project_id).problems()
    ]
    return JsonResponse({"problems": found})
