"""A project's metric sources. A superuser manages them, and everyone else sees their names."""

from http import HTTPStatus

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from orchestrator.commands import metric_sources
from orchestrator.models import MetricSource, Project
from orchestrator.resources.queries import CLOUD_SOURCE

from ..forms.metric_sources import MetricSourceForm
from .access import about, find_project, signed_in


@never_cache
def page(request: HttpRequest, project_id: str) -> HttpResponse:
    project, form, status = find_project(request, project_id), MetricSourceForm(), HTTPStatus.OK
    if request.method == "POST":
        _require_superuser(request)
        form, status = MetricSourceForm(request.POST, request.FILES), HTTPStatus.BAD_REQUEST
        if stored := form.store(project):
            messages.success(request, metric_sources.announcement(*stored))
            if fault := metric_sources.fault_of(stored[0]):
                messages.warning(request, fault)
            return redirect("metric-sources", project.id)
    context = {"form": form, "sources": project.metric_sources.all(), "clouds_own": CLOUD_SOURCE}
    template = "dashboard/metric_sources.html"
    return render(request, template, about(request, project) | context, status=status)


@require_POST
def test(request: HttpRequest, project_id: str, name: str) -> HttpResponse:
    source = _find_source(request, project := find_project(request, project_id), name)
    if fault := metric_sources.fault_of(source):
        messages.error(request, fault)
    else:
        messages.success(request, f"The metric source '{source}' answers queries.")
    return redirect("metric-sources", project.id)


@require_POST
def remove(request: HttpRequest, project_id: str, name: str) -> HttpResponse:
    _find_source(request, project := find_project(request, project_id), name).delete()
    messages.success(request, f"Removed the metric source '{name}'.")
    return redirect("metric-sources", project.id)


def _find_source(request: HttpRequest, project: Project, name: str) -> MetricSource:
    _require_superuser(request)
    return get_object_or_404(project.metric_sources, name=name)


def _require_superuser(request: HttpRequest) -> None:
    if not signed_in(request).is_superuser:
        raise PermissionDenied("Only an administrator can manage metric sources.")
