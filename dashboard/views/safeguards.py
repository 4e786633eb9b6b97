"""Where a stack and its resources are protected, and approval is required."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from dashboard.forms.safeguards import ApprovalForm
from orchestrator import commands
from orchestrator.commands.admission import path_of
from orchestrator.datatypes.change_sets import Approval
from orchestrator.models import Project, Resource
from orchestrator.runtime.requests import runtime_of

from .access import about, find_project, find_stack, signed_in

RESOURCES_SHOWN = 100


@never_cache
def page(request: HttpRequest, stack_id: str) -> HttpResponse:
    stack = find_stack(request, stack_id, to_change=request.method == "POST")
    if stack.parent_id:
        return redirect("safeguards", stack.root_id)
    if request.method == "POST":
        runtime = runtime_of(request)
        if "level" in request.POST:
            change = partial(commands.require_in_stack, runtime, stack, _level(request))
        else:
            change = partial(commands.protect_stack, runtime, stack, _is_enabled(request))
        return _send(request, change, request.path)
    protected = Resource.objects.filter(root=stack, deleted_at=None).exclude(protection=0)
    rows = protected.only("protection").order_by("position")[:RESOURCES_SHOWN]
    context = {
        "stack": stack,
        "form": ApprovalForm(initial={"level": stack.approval}),
        "project_level": Approval(stack.project.approval),
        "resources": [(it, path_of(it.id)) for it in rows],
        "resource_count": protected.count(),
    }
    return render(request, "dashboard/safeguards.html", about(request, stack.project) | context)


@require_POST
def protect_resource(request: HttpRequest, stack_id: str, resource_id: str) -> HttpResponse:
    stack = find_stack(request, stack_id, to_change=True)
    row = get_object_or_404(Resource, root=stack, id=resource_id)
    change = partial(commands.protect_resource, runtime_of(request), row, _is_enabled(request))
    return _send(request, change, reverse("resource", args=[stack.id, row.id]))


@require_POST
def require_approval(request: HttpRequest, project_id: str) -> HttpResponse:
    project = find_project(request, project_id)
    if not may_require_approval(request, project):
        raise PermissionDenied("Only an owner of the project can choose what needs approval.")
    commands.require_in_project(project, _level(request))
    messages.success(request, "Saved.")
    return redirect("plans", project.id)


def may_require_approval(request: HttpRequest, project: Project) -> bool:
    """A project in Keystone mode has no owners, so only a superuser may."""
    user = signed_in(request)
    return user.is_superuser or Project.objects.managed_by(user).filter(id=project.id).exists()


def _send(request: HttpRequest, command: Callable[..., None], back: str) -> HttpResponse:
    try:
        command(by=request.user.get_username())
    except commands.NeedsApproval as held:
        return redirect(held.change_set)
    except commands.Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, "Saved.")
    return redirect(back)


def _level(request: HttpRequest) -> Approval:
    if not (form := ApprovalForm(request.POST)).is_valid():
        raise BadRequest
    level: Approval = form.cleaned_data["level"]
    return level


def _is_enabled(request: HttpRequest) -> bool:
    if (enabled := request.POST.get("enabled")) not in ("true", "false"):
        raise BadRequest
    return enabled == "true"
