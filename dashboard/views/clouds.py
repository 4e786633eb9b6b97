"""Each project's cloud, and whether its credentials work. A superuser connects clouds here."""

from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from orchestrator.cloud.entries import BadEntry
from orchestrator.cloud.interactive import SECONDS
from orchestrator.commands import clouds, credential_checks
from orchestrator.models import CredentialCheck, Project, ServedCloud

from ..forms.clouds import CloudForm
from .access import find_project, signed_in

_ICONS: dict[str, str] = {
    CredentialCheck.State.UNCHECKED: "pending",
    CredentialCheck.State.WORKING: "complete",
    CredentialCheck.State.READ_ONLY: "drifted",
}


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    user, is_post = signed_in(request), request.method == "POST"
    if is_post and not user.is_superuser:
        raise PermissionDenied("Only an administrator can connect a cloud.")
    form = CloudForm(initial={"project": request.GET.get("project")})
    if is_post and (form := CloudForm(request.POST, request.FILES)).is_valid():
        try:
            name, entry = form.entry()
            given = form.cleaned_data["project"]
            # "Replace credentials" fills the name in, and asks for no move.
            may_move = bool(given) and given != request.GET.get("project")
            name = given or clouds.default_name(name)
            project, outcome = clouds.connect(name, entry, user, may_move=may_move)
        except BadEntry as fault:
            form.add_error(None, str(fault))
        else:
            messages.success(request, clouds.announcement(project, outcome))
            if (found := project.credential_check).is_problem:
                messages.warning(request, found.message)
            is_new = outcome is clouds.Outcome.MADE
            return redirect("stacks", project.id) if is_new else redirect("clouds")
    projects = Project.objects.readable_by(user).select_related("credential_check")
    changeable = set(Project.objects.changeable_by(user).values_list("id", flat=True))
    rows = [_row(it, it.id in changeable) for it in projects.annotate(trusted=Count("trusts"))]
    rows.sort(key=lambda it: (not it["is_problem"], it["project"].is_simulated, it["project"].name))
    context = {"form": form, "rows": rows, "served": ServedCloud.objects.first()}
    status = HTTPStatus.BAD_REQUEST if is_post else HTTPStatus.OK
    return render(request, "dashboard/clouds.html", context, status=status)


@require_POST
def check(request: HttpRequest, project_id: str) -> HttpResponse:
    project = find_project(request, project_id, to_change=True)
    if project.is_simulated:
        messages.warning(request, f"'{project}' is on the sandbox, which needs no credentials.")
    elif (found := credential_checks.check(project, SECONDS)).state == found.State.WORKING:
        messages.success(request, f"The credentials of '{project}' work.")
    else:
        level = messages.ERROR if found.is_problem else messages.WARNING
        messages.add_message(request, level, f"{project}: {found.message}")
    return redirect("clouds")


@require_GET
@never_cache
def notice(request: HttpRequest, project_id: str) -> HttpResponse:
    """The warning on a stack's page, which that page fetches again while it is open."""
    context = {"project": find_project(request, project_id)}
    return render(request, "dashboard/parts/credentials_warning.html", context)


def _row(project: Any, may_check: bool) -> dict[str, Any]:
    auth, ways = (project.cloud or {}).get("auth", {}), []
    if trusts := project.trusted:
        ways.append("1 member's trust" if trusts == 1 else f"{trusts} members' trusts")
    if "password" in auth:
        ways.append(f"Password of {auth.get('username') or auth.get('user_id')}")
    elif auth:
        ways.append("Application credential")
    found = getattr(project, "credential_check", None) or CredentialCheck()
    return {
        "project": project,
        "address": auth.get("auth_url"),
        "ways": ways,
        "check": found,
        "icon": _ICONS.get(found.state, "failed"),
        "is_problem": found.is_problem,
        "may_check": may_check,
    }
