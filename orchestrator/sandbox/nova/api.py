"""Nova's errors, versions, flavors and zones."""

from ..glance import images
from ..models import Tenant
from ..rest import Json, Refusal, Request, Service, page
from ..zones import zone_listing

FLAVORS: dict[str, Json] = {
    name: {"id": str(number), "name": name, "ram": ram, "vcpus": vcpus, "disk": disk}
    for number, (name, ram, vcpus, disk) in enumerate(
        [
            ("m1.tiny", 512, 1, 1),
            ("m1.small", 2048, 1, 20),
            ("m1.medium", 4096, 2, 40),
            ("m1.large", 8192, 4, 80),
            ("m1.xlarge", 16384, 8, 160),
        ],
        start=1,
    )
}
_PLAIN: Json = {"os-flavor-access:is_public": True, "OS-FLV-EXT-DATA:ephemeral": 0, "swap": ""}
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


@service.route("GET", "/flavors")
@service.route("GET", "/flavors/detail")
def list_flavors(request: Request) -> Json:
    shown = [flavor | _PLAIN for flavor in flavors(request.tenant).values()]
    return {"flavors": page(shown, request.query)}


@service.route("GET", "/flavors/{}")
def show_flavor(request: Request, flavor_id: str) -> Json:
    return {"flavor": find_flavor(request.tenant, flavor_id, status=404) | _PLAIN}


@service.route("GET", "/flavors/{}/os-extra_specs")
def show_extra_specs(request: Request, flavor_id: str) -> Json:
    find_flavor(request.tenant, flavor_id, status=404)
    return {"extra_specs": {}}


def flavors(tenant: Tenant) -> dict[str, Json]:
    """The tenant's flavors by name."""
    return FLAVORS | {it.name: it.fields for it in tenant.records.filter(kind="flavor")}


def find_image(tenant: Tenant, uuid: str) -> str:
    if uuid not in images(tenant):
        raise Refusal(400, f"Image {uuid} could not be found.")
    return uuid


def find_flavor(tenant: Tenant, flavor_id: str, status: int = 400) -> Json:
    for flavor in flavors(tenant).values():
        if flavor["id"] == flavor_id:
            return flavor
    raise Refusal(status, f"Flavor {flavor_id} could not be found.")
