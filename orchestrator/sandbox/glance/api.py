"""The images that a project can see."""

from collections.abc import Callable

from ..models import Tenant
from ..queries import records_of
from ..rest import Json, Refusal, Request, Service, add_record, known_as, matching, page

_PLAIN: Json = {"status": "active", "disk_format": "qcow2", "os_hidden": False, "tags": []}
IMAGES: dict[str, Json] = {
    uuid: {"id": uuid, "name": name, **_PLAIN}
    for uuid, name in {
        "74f50a38-1786-4ad0-8c12-5a5b9ba52c36": "cirros",
        "9d1a5c0e-3f0b-4a53-b1c7-6f2f4e8d7a12": "debian",
    }.items()
}

service = Service(
    "/v2", {"id": "v2.16"}, lambda refusal: {"message": refusal.message, "code": refusal.status}
)


def images(tenant: Tenant) -> dict[str, Json]:
    return IMAGES | {it.uuid: it.fields for it in records_of(tenant, "image")}


@service.route("GET", "/images")
def list_images(request: Request) -> Json:
    query = dict(request.query)
    if "id" in query:
        query["id"] = query["id"][0].removeprefix("in:").split(",")
    tags = set(query.pop("tag", ()))
    found = [it for it in images(request.tenant).values() if tags.issubset(it["tags"])]
    return {"images": page(matching(found, query), query)}


@service.route("GET", "/images/{}")
def show_image(request: Request, uuid: str) -> Json:
    if (image := images(request.tenant).get(uuid)) is None:
        raise Refusal(404, f"No image found with ID {uuid}")
    return image


def _stub_image(tenant: Tenant, name_or_id: str) -> None:
    add_record(tenant, "image", _PLAIN | known_as(name_or_id))


STUBS: dict[str, Callable[[Tenant, str], None]] = {"image": _stub_image}
