"""The home page, and the quotas that it loads afterwards, so that it waits for no cloud."""

from functools import partial

from django.contrib.auth.models import User
from django.core.cache import cache
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from dashboard.forms.examples import examples
from dashboard.live import regions
from dashboard.presenters.quotas import read_quotas
from dashboard.presenters.stack_list import live_roots
from orchestrator.engine.connections import Connections
from orchestrator.models import Project
from orchestrator.models.condition_queries import has_a_condition
from orchestrator.runtime.requests import runtime_of

from .access import find_project, signed_in

PROJECTS_SHOWN = 8
QUOTA_SECONDS = 20


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if not (shown := _projects_to_show(user)):
        return render(request, "dashboard/no_project.html")
    changeable = Project.objects.changeable_by(user)
    context = {
        "regions": regions.of_overview(user),
        "shown_projects": shown,
        "first_project": changeable.filter(cloud=None).first() or changeable.first(),
        "examples": examples().values(),
    }
    return render(request, "dashboard/overview.html", context)


def _projects_to_show(user: User) -> list[Project]:
    """Each costs three requests to its cloud, so those in trouble and those in use come first."""
    stacks = live_roots().filter(project=OuterRef("id"))
    order = (Exists(stacks.filter(has_a_condition(timezone.now()))).desc(), Exists(stacks).desc())
    return list(Project.objects.readable_by(user).order_by(*order, "name")[:PROJECTS_SHOWN])


@never_cache
def quotas(request: HttpRequest, project_id: str) -> HttpResponse:
    project, found = find_project(request, project_id), None
    connections = Connections(runtime_of(request), project, root_id="")
    if connections.has_credentials:
        read = partial(read_quotas, connections.cloud(project.region), project)
        found = cache.get_or_set(f"quotas.{project.id}", read, QUOTA_SECONDS)
    return render(request, "dashboard/parts/quotas.html", {"quotas": found})
