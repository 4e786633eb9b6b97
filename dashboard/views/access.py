"""Looks up projects and stacks with access checks. Those of other projects give a 404."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from orchestrator.api.identity.backend import delegate_signed_in
from orchestrator.models import Project, Stack
from orchestrator.runtime.heartbeat import living_workers


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User), "every page needs a sign-in"
    return request.user


def may_change(request: HttpRequest, project: Project) -> bool:
    return Project.objects.changeable_by(request.user).filter(id=project.id).exists()


def find_project(request: HttpRequest, project_id: str, *, to_change: bool = False) -> Project:
    project = get_object_or_404(Project.objects.readable_by(request.user), id=project_id)
    if to_change and not may_change(request, project):
        raise PermissionDenied(f"You can read the project '{project}', but not change it.")
    if to_change and request.method == "POST":
        delegate_signed_in(request.user, project)
    project.requested_by = request.user.get_username()
    return project


def find_stack(request: HttpRequest, stack_id: str, *, to_change: bool = False) -> Stack:
    stack = get_object_or_404(Stack, id=stack_id)
    stack.project = find_project(request, stack.project_id, to_change=to_change)
    return stack


def about(request: HttpRequest, project: Project) -> dict[str, Any]:
    """The template context that every page of a project needs."""
    return {"project": project, "may_change": may_change(request, project)}


def navigation(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)  # a request may be refused before it has one
    projects = Project.objects.readable_by(user) if user else ()
    return {"projects": projects, "has_worker": living_workers().exists}
