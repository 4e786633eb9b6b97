"""Opens a server's console, at the addresses in its `console_urls` attribute."""

from http import HTTPStatus

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from orchestrator import commands
from orchestrator.models import Resource
from orchestrator.resources.nova.consoles import PROTOCOLS
from orchestrator.resources.nova.server import Server
from orchestrator.runtime.requests import runtime_of

from .access import find_stack


@never_cache
@require_GET
def console(request: HttpRequest, resource_id: str, kind: str) -> HttpResponse:
    servers = Resource.objects.filter(implementation=Server.name, deleted_at=None)
    server = get_object_or_404(servers.exclude(physical_id=""), id=resource_id)
    stack = find_stack(request, server.root_id, to_change=True)
    if kind not in PROTOCOLS:
        raise Http404
    try:
        url = commands.console_url(runtime_of(request), stack, server, kind)
    except commands.Refused as refusal:
        return _text(str(refusal), HTTPStatus.CONFLICT)
    # A serial console is a websocket, which a browser cannot open as a page.
    return HttpResponseRedirect(url) if url.startswith(("http://", "https://")) else _text(url)


def _text(text: str, status: int = HTTPStatus.OK) -> HttpResponse:
    return HttpResponse(text, "text/plain; charset=utf-8", status)
