"""Starts a draft from servers that exist already."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from dashboard.models import Draft
from orchestrator.commands import Refused
from orchestrator.commands.importing import MOST_SERVERS, import_servers, list_servers
from orchestrator.language.bundle import Source
from orchestrator.runtime.requests import runtime_of

from ..access import about, find_project, signed_in
from .files import free_name

FILE_NAME = "imported.yaml"
SERVERS_SHOWN = 200


@never_cache
def page(request: HttpRequest, project_id: str) -> HttpResponse:
    project, runtime = find_project(request, project_id, to_change=True), runtime_of(request)
    if request.method == "POST":
        try:
            text = import_servers(runtime, project, request.POST.getlist("server"))
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect("import", project.id)
        draft = Draft(
            author=signed_in(request), project=project, name=free_name(project, FILE_NAME)
        )
        draft.source = Source(FILE_NAME, {FILE_NAME: text}, [], {})
        draft.save()
        return redirect("draft-files", draft.id)
    wanted = request.GET.get("search", "").strip()
    context: dict[str, Any] = {"search": wanted, "most": MOST_SERVERS}
    try:
        servers = [
            it
            for it in list_servers(runtime, project)
            if wanted.lower() in f"{it['name'].lower()} {it['id']}"
        ]
        context |= {"servers": servers[:SERVERS_SHOWN], "count": len(servers)}
    except Refused as refusal:
        context["problem"] = str(refusal)
    return render(request, "dashboard/import.html", about(request, project) | context)
