"""Takes a request to its service, whether it came from the engine or over HTTP."""

from datetime import datetime
from typing import Any
from urllib.parse import parse_qs

from . import cinder, glance, neutron, nova
from .nova import volumes  # noqa: F401 (it adds routes)
from .rest import Json, Refusal, Request, Service
from .tenants import open_tenant

SERVICES = {
    "compute": nova.service,
    "network": neutron.service,
    "image": glance.service,
    "block-storage": cinder.service,
}


def answer(
    service: Service, project_id: str, now: datetime, method: str, path: str, query: str, body: Any
) -> tuple[int, Json | None]:
    """One transaction, so a refused request leaves nothing half done."""
    try:
        with open_tenant(project_id, now) as tenant:
            return service.answer(method, path, Request(tenant, now, parse_qs(query), body))
    except Refusal as refusal:
        return refusal.status, service.error_body(refusal)
