"""The pages that show stacks. Each carries a snapshot, which its script keeps current."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from dashboard.forms.examples import examples
from dashboard.live import feed, regions
from orchestrator.models import Resource, Stack
from orchestrator.resources.missing import MissingType
from orchestrator.resources.registry import implementation

from ..forms.stack_list import StackListForm
from .access import about, find_project, find_stack


@never_cache
def listing(request: HttpRequest, project_id: str) -> HttpResponse:
    project = find_project(request, project_id)
    context = {
        "regions": regions.of_stack_list(project.id, request.GET.urlencode()),
        "form": StackListForm(request.GET),
        "examples": examples().values(),
    }
    return render(request, "dashboard/stacks.html", about(request, project) | context)


@never_cache
def detail(request: HttpRequest, stack_id: str) -> HttpResponse:
    stack = find_stack(request, stack_id)
    if stack.parent_id:
        return redirect("resource", stack.root_id, stack.owner_id)
    context = {"stack": stack, "snapshot": feed.opening(stack.id), "missing": _missing_types(stack)}
    return render(request, "dashboard/stack.html", about(request, stack.project) | context)


def _missing_types(stack: Stack) -> list[MissingType]:
    rows = Resource.objects.filter(root=stack, deleted_at=None).order_by("implementation")
    kinds = map(implementation, rows.values_list("implementation", flat=True).distinct())
    return [kind for kind in kinds if isinstance(kind, MissingType)]
