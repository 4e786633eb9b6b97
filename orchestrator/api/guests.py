"""The metadata that a server's agent polls. The key in the URL is the credential."""

from http import HTTPStatus
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from orchestrator.engine.state.software_configs import site_of
from orchestrator.language.values import reveal
from orchestrator.models import Project
from orchestrator.resources.nova.guest import GUEST_KEY, agent_document, agent_settings
from orchestrator.runtime.requests import runtime_of

from .heat.deployments import configs_for
from .heat.errors import error_response
from .keys import holder_of


@login_not_required
@csrf_exempt
@require_safe
@never_cache
def document(request: HttpRequest, resource_id: UUID, key: str) -> HttpResponse:
    if (server := holder_of(key, resource_id, GUEST_KEY)) is None:
        return error_response(HTTPStatus.NOT_FOUND, "EntityNotFound", "There is no such server.")
    if request.method == "HEAD":  # The agent sends a HEAD before each GET, for a date that we omit.
        return HttpResponse(content_type="application/json")
    project = Project.objects.get(stacks=server.root_id)
    deployments = configs_for(project, server.id_in_cloud) if server.physical_id else []
    agent = agent_settings(site_of(project, runtime_of(request)), server.id, key)
    return JsonResponse(agent_document(reveal(server.metadata), agent, deployments))
