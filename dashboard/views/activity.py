"""Who did what in a project. It covers deleted stacks, for as long as they are kept."""

from django.core.paginator import Paginator
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from orchestrator.models import Command, Project, Stack

from .access import about, find_project, find_stack

COMMANDS_SHOWN = 100


def of_project(request: HttpRequest, project_id: str) -> HttpResponse:
    project = find_project(request, project_id)
    return _show(request, project, Command.objects.filter(root__project=project))


def of_stack(request: HttpRequest, stack_id: str) -> HttpResponse:
    stack = find_stack(request, stack_id)
    return _show(request, stack.project, stack.commands.all(), stack)


def _show(
    request: HttpRequest, project: Project, commands: QuerySet[Command], stack: Stack | None = None
) -> HttpResponse:
    rows = commands.defer("payload").annotate(stack_name=F("root__name")).order_by("-id")
    page = Paginator(rows, COMMANDS_SHOWN).get_page(request.GET.get("page"))
    context = about(request, project) | {"stack": stack, "page": page}
    return render(request, "dashboard/activity.html", context)
