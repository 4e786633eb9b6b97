"""Which agents host a network or a router. Any id will do for an agent."""

from typing import Any

from ..rest import Json, Request
from .api import Collection, require_admin, service
from .networks import NETWORKS
from .routers import ROUTERS


def _add_routes(kind: str, hosted: Collection[Any]) -> None:
    on_agent, key = f"/agents/{{}}/{kind}-{hosted.noun}s", f"{hosted.noun}_id"

    def placed(request: Request, uuid: str) -> Json:
        require_admin(request.tenant, f"rule:get_{kind}-agents")
        return {"kind": f"{kind}_agent", "name": hosted.find(request.tenant, uuid).uuid}

    @service.route("GET", f"{hosted.path}/{{}}/{kind}-agents")
    def list_agents(request: Request, uuid: str) -> Json:
        return {
            "agents": [it.fields for it in request.tenant.records.filter(**placed(request, uuid))]
        }

    @service.route("POST", on_agent, 201, {key: str})
    def add(request: Request, agent: str) -> None:
        place = placed(request, request.body[key])
        request.tenant.records.create(uuid=request.tenant.new_id(), fields={"id": agent}, **place)

    @service.route("DELETE", on_agent + "/{}", 204)
    def remove(request: Request, agent: str, uuid: str) -> None:
        request.tenant.records.filter(fields__id=agent, **placed(request, uuid)).delete()


_add_routes("dhcp", NETWORKS)
_add_routes("l3", ROUTERS)
