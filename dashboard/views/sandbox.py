"""What exists in a project's sandbox, and its quotas, switches, alarms and faults."""

from contextlib import AbstractContextManager

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from dashboard.presenters.inventory import inventory as inventory_of
from orchestrator.models import Project
from orchestrator.runtime.requests import runtime_of
from orchestrator.sandbox.aodh import states
from orchestrator.sandbox.aodh.alarms import find_alarm
from orchestrator.sandbox.models import Tenant
from orchestrator.sandbox.nova.server_faults import server_faults
from orchestrator.sandbox.rest import Refusal
from orchestrator.sandbox.tenants import open_tenant
from orchestrator.sandbox.traffic import set_traffic

from ..forms.sandbox import SUGGESTED_TRAFFIC, SandboxForm, TrafficForm
from . import alarm_delivery
from .access import about, find_project


def page(request: HttpRequest, project_id: str) -> HttpResponse:
    is_post, now = request.method == "POST", runtime_of(request).now()
    project = find_project(request, project_id, to_change=is_post)
    is_traffic = "connections" in request.POST
    with _open(request, project) as tenant:
        playing = {"connections": tenant.connections, "pattern": tenant.pattern}
        traffic = TrafficForm(request.POST if is_traffic else None, initial=playing)
        if traffic.is_valid():
            set_traffic(tenant, now, **traffic.cleaned_data)
            if url_has_allowed_host_and_scheme(back := request.POST.get("next"), None):
                return HttpResponseRedirect(str(back))
            messages.success(request, "The traffic is set.")
            return redirect("sandbox", project.id)
        form = SandboxForm(request.POST if is_post and not is_traffic else None, instance=tenant)
        if form.is_valid():
            form.save()
            messages.success(request, "The sandbox's settings are saved.")
            return redirect("sandbox", project.id)
        tenant.refresh_from_db()  # an invalid form has still set its valid fields on it
        context = inventory_of(project, tenant, now) | {"form": form, "traffic": traffic}
    return render(request, "dashboard/sandbox.html", about(request, project) | context)


def traffic_control(request: HttpRequest, project: Project) -> dict[str, object]:
    """The traffic form for another page. With no traffic yet, it suggests a wave."""
    with _open(request, project) as tenant:
        playing = {"connections": tenant.connections, "pattern": tenant.pattern}
    form = TrafficForm(initial=playing if tenant.connections else SUGGESTED_TRAFFIC)
    return {"traffic": form, "has_traffic": bool(tenant.connections)}


def inventory(request: HttpRequest, project_id: str) -> HttpResponse:
    with _open(request, project := find_project(request, project_id)) as tenant:
        context = inventory_of(project, tenant, runtime_of(request).now())
    return render(request, "dashboard/parts/inventory.html", about(request, project) | context)


@require_POST
def set_alarm(request: HttpRequest, project_id: str, alarm_id: str, state: str) -> HttpResponse:
    project = find_project(request, project_id, to_change=True)
    try:
        with _open(request, project) as tenant:
            notice = states.enter(find_alarm(tenant, alarm_id), state)
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return redirect("sandbox", project.id)
    signalled, faults, author = [], [], request.user.get_username()
    runtime = runtime_of(request)
    for number, action in enumerate(notice.actions, 1):
        try:
            signalled.append(
                alarm_delivery.call(runtime, action, notice.body, project, by=author).name
            )
        except alarm_delivery.NotCalled as reason:
            faults.append(f"Action {number} of {len(notice.actions)} was not called: {reason}")
    outcome = f"It signalled {', '.join(signalled)}." if signalled else "It signalled nothing."
    messages.success(request, f"The alarm {'fired' if state == 'alarm' else 'cleared'}. {outcome}")
    for fault in faults:
        messages.warning(request, fault)
    return redirect("sandbox", project.id)


@require_POST
def inject_fault(request: HttpRequest, project_id: str, server_id: str) -> HttpResponse:
    """Apply a fault to a sandbox server without telling the engine, to cause drift."""
    project = find_project(request, project_id, to_change=True)
    with _open(request, project) as tenant:
        if (server := tenant.servers.filter(uuid=server_id).first()) is None:
            messages.error(request, "That server no longer exists.")
        elif fault := server_faults(server).get(request.POST.get("fault", "")):
            outcome = f"The server {fault(server, runtime_of(request).now())}."
            messages.success(request, f"{outcome} Hearth will find out at its next drift scan.")
        else:
            state = server.task or server.status
            messages.error(request, f"That cannot be done to the server while it is {state}.")
    return redirect("sandbox", project.id)


@require_POST
def set_application(request: HttpRequest, project_id: str, server_id: str) -> HttpResponse:
    """Fail or mend a server's application. Nova still shows the server as ACTIVE."""
    project = find_project(request, project_id, to_change=True)
    fails = request.POST.get("application") == "fail"
    with _open(request, project) as tenant:
        if not tenant.servers.filter(uuid=server_id).update(app_fails=fails):
            messages.error(request, "That server no longer exists.")
        elif fails:
            messages.success(request, "The application now fails. Only a health check can tell.")
        else:
            messages.success(request, "The application is mended.")
    return redirect("sandbox", project.id)


def _open(request: HttpRequest, project: Project) -> AbstractContextManager[Tenant]:
    if not project.is_simulated:
        raise Http404
    return open_tenant(project.id, runtime_of(request).now())
