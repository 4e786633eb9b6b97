from .rest import Json, Refusal, Request, Service, matching, page

IMAGES: dict[str, Json] = {
    uuid: {"id": uuid, "name": name, "status": "active", "disk_format": "qcow2", "os_hidden": False}
    for uuid, name in {
        "74f50a38-1786-4ad0-8c12-5a5b9ba52c36": "cirros",
        "9d1a5c0e-3f0b-4a53-b1c7-6f2f4e8d7a12": "debian",
    }.items()
}

service = Service(
    "/v2", {"id": "v2.16"}, lambda refusal: {"message": refusal.message, "code": refusal.status}
)


@service.route("GET", "/images")
def list_images(request: Request) -> Json:
    query = dict(request.query)
    if "id" in query:
        query["id"] = query["id"][0].removeprefix("in:").split(",")
    return {"images": page(matching(list(IMAGES.values()), query), query)}


@service.route("GET", "/images/{}")
def show_image(request: Request, uuid: str) -> Json:
    if uuid not in IMAGES:
        raise Refusal(404, f"No image found with ID {uuid}")
    return IMAGES[uuid]
