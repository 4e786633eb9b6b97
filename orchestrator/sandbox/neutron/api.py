"""What all of Neutron's collections share."""

from collections.abc import Callable
from typing import TypeVar

from django.db.models import QuerySet

from ..models import Owned, Tenant
from ..rest import Json, Refusal, Request, Service, matching, page

T = TypeVar("T", bound=Owned)

service = Service(
    "/v2.0",
    {"id": "v2.0"},
    lambda refusal: {
        "NeutronError": {"type": refusal.kind, "message": refusal.message, "detail": ""}
    },
)


@service.route("GET", "/extensions")
def list_extensions(request: Request) -> Json:
    return {"extensions": []}


def find(rows: QuerySet[T], tenant: Tenant, uuid: str) -> T:
    if (row := rows.filter(tenant=tenant, uuid=uuid).first()) is None:
        kind = rows.model.__name__
        raise Refusal(404, f"{kind} {uuid} could not be found.", f"{kind}NotFound")
    return row


def invalid(field: str, reason: str) -> Refusal:
    return Refusal(400, f"Invalid input for {field}. Reason: {reason}.", "HTTPBadRequest")


def readable(noun: str, rows: QuerySet[T], fields: Callable[[T], Json]) -> Callable[[T], Json]:
    """Add the routes that list and show a collection. Returns how one item is shown."""
    path = f"/{noun.replace('_', '-')}s"

    def show(row: T) -> Json:
        owner = {"tenant_id": row.tenant_id, "project_id": row.tenant_id}
        return {"id": row.uuid, "name": row.name, "description": "", **owner, **fields(row)}

    @service.route("GET", path)
    def list_all(request: Request) -> Json:
        everything = [show(row) for row in rows.filter(tenant=request.tenant)]
        return {f"{noun}s": page(matching(everything, request.query), request.query)}

    @service.route("GET", path + "/{}")
    def show_one(request: Request, uuid: str) -> Json:
        return {noun: show(find(rows, request.tenant, uuid))}

    return show
