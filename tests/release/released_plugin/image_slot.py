from orchestrator.cloud.client import Json
from orchestrator.resources.base import CloudType, Seen, Target
from orchestrator.resources.schema import String

JSON_PATCH = {"Content-Type": "application/openstack-images-v2.1-json-patch"}


class ImageSlot(CloudType):
    """An image with no data yet, for a build pipeline to upload to."""

    name = "Example::Glance::ImageSlot"
    properties = {
        "name": String("What it is listed as.", required=True, in_place=True),
        "disk_format": String("What will be uploaded.", choices=["qcow2", "raw"], default="qcow2"),
    }
    attributes = {"status": "'queued' until the upload, and then 'active'."}
    holds_data = "image"
    example = "it: {type: Example::Glance::ImageSlot, properties: {name: nightly}}"
    example_change = {"name": "weekly"}

    def create(self, target: Target) -> Seen:
        image = {**target.properties, "container_format": "bare", "tags": [target.token]}
        return seen(target.cloud.image.post("/images", image))

    def find(self, target: Target) -> list[str]:
        return [it["id"] for it in target.cloud.image.get("/images", tag=target.token)["images"]]

    def observe(self, target: Target) -> Seen | None:
        image = target.cloud.image.get_if_present(f"/images/{target.id}")
        return seen(image) if image else None

    def update(self, target: Target) -> Seen:
        rename = {"op": "replace", "path": "/name", "value": target.properties["name"]}
        return seen(target.cloud.image.patch(f"/images/{target.id}", [rename], headers=JSON_PATCH))

    def delete(self, target: Target) -> None:
        target.cloud.image.delete(f"/images/{target.id}")


def seen(image: Json) -> Seen:
    return Seen(id=image["id"], attributes={"status": image["status"]})


TYPES = [ImageSlot]
