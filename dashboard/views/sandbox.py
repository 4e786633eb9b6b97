"""What exists in a project's sandbox, and its quotas and switches."""

from contextlib import AbstractContextManager
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from orchestrator import tasks
from orchestrator.models import Project
from orchestrator.sandbox.glance import IMAGES
from orchestrator.sandbox.models import Tenant
from orchestrator.sandbox.nova.api import FLAVORS
from orchestrator.sandbox.nova.quotas import usage
from orchestrator.sandbox.tenants import open_tenant

from ..access import about, find_project
from ..forms.sandbox import SandboxForm

ROWS_SHOWN = 200


def page(request: HttpRequest, project_id: str) -> HttpResponse:
    is_post = request.method == "POST"
    project = find_project(request, project_id, to_change=is_post)
    with _open(project) as tenant:
        form = SandboxForm(request.POST if is_post else None, instance=tenant)
        if form.is_valid():
            form.save()
            messages.success(request, "The sandbox's settings are saved.")
            return redirect("sandbox", project.id)
        tenant.refresh_from_db()  # a form with errors has set its good values on it
        context = _inventory(tenant) | {"form": form}
    return render(request, "dashboard/sandbox.html", about(request, project) | context)


def inventory(request: HttpRequest, project_id: str) -> HttpResponse:
    with _open(find_project(request, project_id)) as tenant:
        context = _inventory(tenant)
    return render(request, "dashboard/parts/inventory.html", context)


def _open(project: Project) -> AbstractContextManager[Tenant]:
    if not project.is_simulated:
        raise Http404
    return open_tenant(project.id, tasks.runtime().now())


def _inventory(tenant: Tenant) -> dict[str, Any]:
    used = usage(tenant)
    used["ports"], used["server_groups"] = tenant.ports.count(), tenant.servergroups.count()
    labels = {"instances": "Servers", "cores": "Cores", "ram": "MiB of memory", "ports": "Ports"}
    ports = tenant.ports.select_related("network", "server").prefetch_related("addresses")
    return {
        "quotas": [(text, used[it], getattr(tenant, f"max_{it}")) for it, text in labels.items()],
        "servers": list(tenant.servers.prefetch_related("ports__addresses")[:ROWS_SHOWN]),
        "server_count": tenant.servers.count(),
        "ports": list(ports[:ROWS_SHOWN]),
        "port_count": used["ports"],
        "groups": list(tenant.servergroups.prefetch_related("members")[:ROWS_SHOWN]),
        "group_count": used["server_groups"],
        "networks": list(tenant.networks.prefetch_related("subnets")),
        "images": [image["name"] for image in IMAGES.values()],
        "flavors": list(FLAVORS),
    }
