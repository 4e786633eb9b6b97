"""Takes a request to its service, whether it came from the engine or over HTTP."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import parse_qs

from orchestrator.ops import outages

from .declared import with_declared
from .models import LACK
from .rest import Answer, Headed, NotSimulated, Refusal, Request, Service, unpack
from .tenants import open_tenant, read_tenant


def answer(
    service: Service,
    project_id: str,
    now: datetime,
    method: str,
    path: str,
    query: str,
    body: Any,
    *,
    may_change: bool = True,
    is_admin: bool = False,
    headers: Mapping[str, str] | None = None,
) -> tuple[int, Answer]:
    """Handle a request in one transaction, so that a refused one leaves nothing half done."""
    lowered = {name.lower(): value for name, value in (headers or {}).items()}
    handler = service if service.handles(method, path) else with_declared(service)
    opened = read_tenant if service.is_polled(method, path) else open_tenant
    try:
        with opened(project_id, now) as tenant:
            request = Request(tenant, now, parse_qs(query), body, may_change, lowered, is_admin)
            status, reply = handler.answer(method, path, request)
    except Refusal as refusal:
        status, reply = refusal.status, service.error_body(refusal)
        if isinstance(refusal, NotSimulated) and may_change:
            with open_tenant(project_id, now) as tenant:
                tenant.note(LACK, refusal.lacks)
    except outages.DATABASE_OUTAGE as error:
        status, reply = 503, service.error_body(Refusal(503, outages.report(error)))
    if service.headers:
        reply = Headed({**service.headers, **unpack(reply).headers}, unpack(reply).body)
    return status, reply
