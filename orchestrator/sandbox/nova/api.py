"""Nova's errors, versions and zones."""

from ..glance import images
from ..models import Tenant
from ..rest import Json, Refusal, Request, Service
from ..zones import zone_listing

_ERRORS = {
    400: "badRequest",
    403: "forbidden",
    404: "itemNotFound",
    409: "conflictingRequest",
    413: "overLimit",
    503: "serviceUnavailable",
}

service = Service(
    "/v2.1",
    {"id": "v2.1", "min_version": "2.1", "version": "2.64"},
    lambda refusal: {_ERRORS[refusal.status]: {"code": refusal.status, "message": refusal.message}},
)


@service.route("GET", "/os-availability-zone")
def list_zones(request: Request) -> Json:
    return zone_listing(hosts=None)


def find_image(tenant: Tenant, uuid: str) -> str:
    if uuid not in images(tenant):
        raise Refusal(400, f"Image {uuid} could not be found.")
    return uuid
