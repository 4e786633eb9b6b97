"""A project's endpoints, and the signed-in user's own credentials for them."""

from urllib.parse import quote

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from dashboard.presenters import clouds_yaml
from orchestrator.api.addresses import base_url
from orchestrator.api.identity.backend import is_of_cloud
from orchestrator.api.identity.documents import services
from orchestrator.models import ApplicationCredential

from ..forms.credentials import CredentialForm
from .access import about, find_project, signed_in


@never_cache
def page(request: HttpRequest, project_id: str) -> HttpResponse:
    """Show and create credentials.

    A new secret appears only in this response, since a redirect would have to store it.
    """
    project, user = find_project(request, project_id), signed_in(request)
    base, context = base_url(request), about(request, project)
    if is_of_cloud(user):  # a local credential would outlive their Keystone roles
        return render(request, "dashboard/api_access_by_cloud.html", context)
    form = _form(request.POST if request.method == "POST" else None, context["may_change"])
    if form.is_valid() and (made := form.save(user, project)):
        context["made"] = made[0]
        context["credential_file"] = _offer(clouds_yaml.for_credential(base, *made))
        form = _form(None, context["may_change"])
    context |= {
        "form": form,
        "cloud": clouds_yaml.CLOUD,
        "services": services(project, base),
        "credentials": ApplicationCredential.objects.filter(project=project, user=user),
        "password_file": _offer(clouds_yaml.for_password(base, project, user.username)),
    }
    return render(request, "dashboard/api_access.html", context)


@require_POST
def revoke(request: HttpRequest, project_id: str, credential_id: str) -> HttpResponse:
    project, user = find_project(request, project_id), signed_in(request)
    own = ApplicationCredential.objects.filter(project=project, user=user)
    if found := own.filter(id=credential_id).first():
        found.delete()
        messages.success(request, f"'{found}' is revoked, and so are the tokens made from it.")
    else:
        messages.error(request, "You have no such credential. It may be revoked already.")
    return redirect("api-access", project.id)


def _form(sent: QueryDict | None, may_change: bool) -> CredentialForm:
    """A reader's credential is read only, and stays so if they are later made a member."""
    form = CredentialForm(sent, initial={"read_only": not may_change})
    form.fields["read_only"].disabled = form.fields["plan_only"].disabled = not may_change
    return form


def _offer(text: str) -> dict[str, str]:
    return {"text": text, "link": f"data:application/yaml;charset=utf-8,{quote(text)}"}
