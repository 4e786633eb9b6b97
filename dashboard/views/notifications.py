"""A project's notification targets and deliveries. Only a superuser changes or tests a target."""

from http import HTTPStatus

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from orchestrator.commands import notification_targets
from orchestrator.models import NotificationTarget, Project
from orchestrator.runtime.requests import runtime_of

from ..forms.notifications import TargetForm
from ..presenters.notices import recent_notices
from .access import about, find_project, signed_in


@never_cache
def page(request: HttpRequest, project_id: str) -> HttpResponse:
    project, form, stored = find_project(request, project_id), TargetForm(), None
    if request.method == "POST":
        _require_superuser(request)
        if stored := (form := TargetForm(request.POST)).store(project):
            messages.success(request, str(stored))
            if not stored.new_secret:  # a secret is shown in this response, and kept in no cookie
                return redirect("notifications", project.id)
            form = TargetForm()
    context = about(request, project) | {
        "form": form,
        "stored": stored,
        "targets": notification_targets.with_deliveries(project.notification_targets.all()),
        "notices": recent_notices(project, runtime_of(request).now()),
    }
    status = HTTPStatus.BAD_REQUEST if form.errors else HTTPStatus.OK
    return render(request, "dashboard/notifications.html", context, status=status)


@require_POST
def test(request: HttpRequest, project_id: str, name: str) -> HttpResponse:
    target = _find_target(request, project := find_project(request, project_id), name)
    if fault := notification_targets.send_test(target):
        messages.error(request, fault)
    else:
        messages.success(request, f"Sent a test notice to '{target}'.")
    return redirect("notifications", project.id)


@require_POST
def remove(request: HttpRequest, project_id: str, name: str) -> HttpResponse:
    _find_target(request, project := find_project(request, project_id), name).delete()
    messages.success(request, f"Removed the notification target '{name}'.")
    return redirect("notifications", project.id)


def _find_target(request: HttpRequest, project: Project, name: str) -> NotificationTarget:
    _require_superuser(request)
    return get_object_or_404(project.notification_targets, name=name)


def _require_superuser(request: HttpRequest) -> None:
    if not signed_in(request).is_superuser:
        raise PermissionDenied("Only an administrator can manage notification targets.")
