"""Who did what in a project. It covers deleted stacks, for as long as they are kept."""

from django.core.paginator import Paginator
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from orchestrator.autoscaling.scheduler import AUTHOR
from orchestrator.datatypes.commands import Assess, Autoscale, Replace
from orchestrator.datatypes.events import Assessed
from orchestrator.models import Command, Project, Stack

from .access import about, find_project, find_stack

COMMANDS_SHOWN = 100
_BY_AUTOSCALER = Q(author=AUTHOR, via="")
"""These are listed apart, or they would bury the rest. A user of that name has a `via`."""


def of_project(request: HttpRequest, project_id: str) -> HttpResponse:
    project = find_project(request, project_id)
    return _show(request, project, Command.objects.filter(root__project=project))


def of_stack(request: HttpRequest, stack_id: str) -> HttpResponse:
    stack = find_stack(request, stack_id)
    return _show(request, stack.project, stack.commands.all(), stack)


def _show(
    request: HttpRequest, project: Project, commands: QuerySet[Command], stack: Stack | None = None
) -> HttpResponse:
    shows_autoscaler = request.GET.get("by") == AUTHOR
    automatic = commands.filter(_BY_AUTOSCALER)
    chosen = automatic if shows_autoscaler else commands.exclude(_BY_AUTOSCALER)
    rows = chosen.defer("payload").annotate(stack_name=F("root__name")).order_by("-id")
    page = Paginator(rows, COMMANDS_SHOWN).get_page(request.GET.get("page"))
    context = about(request, project) | {"stack": stack, "page": page}
    context |= {"shows_autoscaler": shows_autoscaler, "has_autoscaled": automatic.exists()}
    context["rows"] = [(it, _reason(it)) for it in page]
    return render(request, "dashboard/activity.html", context)


def _reason(command: Command) -> str:
    match command.arguments:
        case Autoscale(because=because) | Replace(because=because):
            return because
        case Assess(assessment=found) if found.window and not found.findings:
            return f"A schedule keeps it from {found.window.min:,} to {found.window.max:,} members"
        case Assess(assessment=found):
            return str(Assessed(found.findings))
    return ""
