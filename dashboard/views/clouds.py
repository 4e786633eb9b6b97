"""Where a superuser binds projects to real clouds."""

from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from orchestrator.cloud.entries import BadEntry
from orchestrator.commands import clouds
from orchestrator.models import Project, ServedCloud

from ..forms.clouds import CloudForm
from .access import signed_in


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    user, is_post = signed_in(request), request.method == "POST"
    if not user.is_superuser:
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
            is_new = outcome is clouds.Outcome.MADE
            return redirect("stacks", project.id) if is_new else redirect("clouds")
    bound = Project.objects.filter(cloud__isnull=False).prefetch_related("trusts")
    context = {"form": form, "rows": list(map(_row, bound)), "served": ServedCloud.objects.first()}
    status = HTTPStatus.BAD_REQUEST if is_post else HTTPStatus.OK
    return render(request, "dashboard/clouds.html", context, status=status)


def _row(project: Project) -> dict[str, Any]:
    auth, ways = project.cloud.get("auth", {}), []
    if trusts := len(project.trusts.all()):
        ways.append("1 member's trust" if trusts == 1 else f"{trusts} members' trusts")
    if "password" in auth:
        ways.append(f"Password of {auth.get('username') or auth.get('user_id')}")
    elif auth:
        ways.append("Application credential")
    return {"project": project, "address": auth.get("auth_url"), "ways": ways}
