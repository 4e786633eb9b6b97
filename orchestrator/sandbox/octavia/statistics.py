"""Each listener reports all of the project's traffic, and a load balancer its listeners' sum."""

from ..rest import Json, Request
from ..traffic import connections_at
from .api import parts, service
from .balancers import BALANCERS, LISTENERS

_COUNTERS = dict.fromkeys(("total_connections", "bytes_in", "bytes_out", "request_errors"), 0)


def _stats(request: Request, listeners: int) -> Json:
    active = listeners * connections_at(request.tenant, request.now)
    return {"stats": {"active_connections": active, **_COUNTERS}}


@service.route("GET", "/lbaas/listeners/{}/stats", is_polled=True)
def of_listener(request: Request, uuid: str) -> Json:
    LISTENERS.find(request.tenant, uuid)
    return _stats(request, listeners=1)


@service.route("GET", "/lbaas/loadbalancers/{}/stats", is_polled=True)
def of_balancer(request: Request, uuid: str) -> Json:
    BALANCERS.find(request.tenant, uuid)
    return _stats(request, parts(request.tenant, "listener", loadbalancer_id=uuid).count())
