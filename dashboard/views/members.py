"""A project's people. Everyone in it sees them, and its owners choose them."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from orchestrator.api.addresses import base_url
from orchestrator.commands import Refused, memberships
from orchestrator.models import Membership, Project

from ..forms.members import AddMemberForm, InvitationForm, RoleForm
from .access import about, find_project, signed_in


@never_cache
def page(request: HttpRequest, project_id: str) -> HttpResponse:
    """List the members. A POST adds one who has an account."""
    if request.method != "POST":
        return _show(request, find_project(request, project_id))
    project, form = _find_managed(request, project_id), AddMemberForm(request.POST, prefix="add")
    if form.is_valid():
        try:
            added = memberships.add(project, **form.cleaned_data)
        except Refused as refusal:
            form.add_error("username", str(refusal))
        else:
            messages.success(request, f"Added {added.user} as {added.role}.")
            return redirect("members", project.id)
    return _show(request, project, HTTPStatus.BAD_REQUEST, add_form=form)


@require_POST
@never_cache
def invite(request: HttpRequest, project_id: str) -> HttpResponse:
    """The link appears only in this response, since a redirect would have to store it."""
    project, form = _find_managed(request, project_id), InvitationForm(request.POST)
    if not form.is_valid():
        return _show(request, project, HTTPStatus.BAD_REQUEST, invitation_form=form)
    made, token = memberships.invite(project, by=signed_in(request), **form.cleaned_data)
    link = base_url(request) + reverse("invitation", args=[token])
    return _show(request, project, made=made, link=link)


@require_POST
def withdraw(request: HttpRequest, project_id: str, number: int) -> HttpResponse:
    project = _find_managed(request, project_id)
    if invitation := project.invitations.filter(id=number).first():
        memberships.withdraw(invitation)
        messages.success(request, f"The link for {invitation} no longer works.")
    else:
        messages.error(request, "That invitation has been used or withdrawn already.")
    return redirect("members", project.id)


@require_POST
def change_role(request: HttpRequest, project_id: str, user_id: int) -> HttpResponse:
    project, form = _find_managed(request, project_id), RoleForm(request.POST)
    with _reporting_refusal(request):
        if not form.is_valid():
            raise Refused("Choose a role: reader, member or owner.")
        changed = memberships.change_role(project, user_id, form.cleaned_data["role"])
        messages.success(request, f"The role of {changed.user} is now {changed.role}.")
    return redirect("members", project.id)


@require_POST
def remove(request: HttpRequest, project_id: str, user_id: int) -> HttpResponse:
    project = _find_managed(request, project_id)
    with _reporting_refusal(request):
        user = memberships.remove(project, user_id)
        rest = " As a superuser, they keep their access." if user.is_superuser else ""
        messages.success(request, f"Removed {user} from {project}.{rest}")
    has_access = Project.objects.readable_by(request.user).filter(id=project.id).exists()
    return redirect("members", project.id) if has_access else redirect("home")


def _show(
    request: HttpRequest, project: Project, status: int = HTTPStatus.OK, **context: Any
) -> HttpResponse:
    members = project.memberships.select_related("user__oidc").order_by("user__username")
    invitations = project.invitations.select_related("invited_by")
    usual = {
        "members": members,
        "roles": Membership.Role.choices,
        "may_manage": _may_manage(request, project),
        "invitations": list(filter(memberships.is_open, invitations)),
        "add_form": AddMemberForm(prefix="add"),
        "invitation_form": InvitationForm(),
    }
    context = about(request, project) | usual | context
    return render(request, "dashboard/members.html", context, status=status)


def _may_manage(request: HttpRequest, project: Project) -> bool:
    return Project.objects.managed_by(request.user).filter(id=project.id).exists()


def _find_managed(request: HttpRequest, project_id: str) -> Project:
    project = find_project(request, project_id)
    if project.is_served:
        raise PermissionDenied(f"The members of '{project}' are managed in Keystone.")
    if not _may_manage(request, project):
        raise PermissionDenied(f"Only an owner of '{project}' can change its members.")
    return project


@contextmanager
def _reporting_refusal(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        messages.error(request, str(refusal))
