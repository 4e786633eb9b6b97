"""Who did what. It covers deleted stacks, for as long as they are kept."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dashboard.presenters import activity
from orchestrator.models import AuditRecord, Command, Project

from ..forms.activity import BY_AUTOSCALER, ActivityForm
from .access import about, find_project, find_stack

ENTRIES_SHOWN = 100


def everywhere(request: HttpRequest) -> HttpResponse:
    """All of the user's projects, and the changes to accounts that they may see."""
    commands = Command.objects.filter(root__project__in=Project.objects.readable_by(request.user))
    records = AuditRecord.objects.readable_by(request.user)
    return _show(request, commands, records, {})


def of_project(request: HttpRequest, project_id: str) -> HttpResponse:
    project = find_project(request, project_id)
    commands = Command.objects.filter(root__project=project)
    records = AuditRecord.objects.filter(project_id=project.id)
    return _show(request, commands, records, about(request, project))


def of_stack(request: HttpRequest, stack_id: str) -> HttpResponse:
    stack = find_stack(request, stack_id)
    records = AuditRecord.objects.filter(project_id=stack.project_id, stack_id=stack.id)
    context = about(request, stack.project) | {"stack": stack}
    return _show(request, stack.commands.all(), records, context)


def _show(
    request: HttpRequest,
    commands: QuerySet[Command],
    records: QuerySet[AuditRecord],
    context: dict[str, Any],
) -> HttpResponse:
    form = ActivityForm(request.GET)
    if "stack" in context:
        form.fields["stack"].disabled = True
    keys = activity.keys(form.commands(commands), form.records(records))
    page = Paginator(keys, ENTRIES_SHOWN).get_page(request.GET.get("page"))
    context |= {"form": form, "page": page, "entries": activity.entries(page)}
    context["has_autoscaled"] = commands.filter(BY_AUTOSCALER).exists()
    return render(request, "dashboard/activity.html", context)
