from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known, json_key

from ..base import Phase, Properties, Seen, Target, adding, may_set
from ..rest import InTags, RestType
from ..schema import Boolean, Integer, List, Map, Property, String

_AMAZON = ("ami", "ari", "aki")
_DISKS = (*_AMAZON, "vhd", "vhdx", "vmdk", "raw", "qcow2", "vdi", "iso", "ploop")
_CONTAINERS = (*_AMAZON, "bare", "ovf", "ova", "docker")
_JSON_PATCH = {"Content-Type": "application/openstack-images-v2.1-json-patch"}
_FIELDS: dict[str, Property] = {
    "name": String("Its name."),
    "id": String("Its id. Glance gives none out twice, so it cannot be replaced.", shown_as=["id"]),
    "disk_format": String("The format of its disk.", required=True, choices=_DISKS),
    "container_format": String("What wraps the disk.", required=True, choices=_CONTAINERS),
    "min_disk": Integer("The disk that a server needs, in GiB.", default=0, min=0),
    "min_ram": Integer("The memory that a server needs, in MiB.", default=0, min=0),
    "protected": Boolean("Whether Glance refuses to delete it.", default=False, in_place=True),
    "visibility": String(
        "Who can see it.",
        choices=("public", "private", "community", "shared"),
        default="private",
        in_place=True,
    ),
    "owner": String("The id of the project that owns it.", in_place=True),
    "tags": List("Its tags.", of=String(), in_place=True),
    "architecture": String("The processor that it runs on.", in_place=True),
    "os_distro": String("The name of its distribution.", in_place=True),
    "os_version": String("The version of its distribution.", in_place=True),
    "kernel_id": String("For an AMI: the image of its kernel.", in_place=True, refers_to="image"),
    "ramdisk_id": String("For an AMI: the image of its ramdisk.", in_place=True, refers_to="image"),
}
"""The properties that are sent as the image field of the same name."""
_MARKER = InTags(filter="tag")
"""The token is a tag, since a server's snapshot would inherit any other field."""
_PAGE = 25
"""How many images one listing holds, unless an operator has changed that."""
_EXTRA_KEYS = "extra_keys"
_USUAL_OWNER = "usual_owner"


class WebImage(RestType):
    """An image that Glance downloads from a URL."""

    name = "OS::Glance::WebImage"
    service, path, marker = "image", "/images", _MARKER
    service_name = "Glance"
    findable_as = "image"
    properties = {
        "location": String("The URL to download.", required=True, after_create=True),
        **_FIELDS,
        "extra_properties": Map("Further fields.", default={}, in_place=True, after_create=True),
        "members": List("Projects to share with.", of=String(), in_place=True, after_create=True),
        "active": Boolean("Whether its data can be used.", default=True, in_place=True),
    }
    unique = ("id",)
    example_needs = ("sandbox",)  # its URL is no one's
    repairs_in_place = ("name", "min_disk", "min_ram")
    example = """
        it:
          type: OS::Glance::WebImage
          properties:
            {location: "https://images.invalid/os.img", disk_format: raw, container_format: bare}
    """
    example_change = {"tags": ["tested"], "os_distro": "debian", "active": False}

    def validate(self, properties: Properties) -> None:
        container = properties["container_format"]
        if container in _AMAZON and not may_set(properties, "disk_format", container):
            what = f"The container format '{container}' holds only a disk of that format."
            raise Unacceptable(what, "Make the two formats match.", at="disk_format")
        members = properties.get("members")
        if members and is_known(members) and not may_set(properties, "visibility", "shared"):
            advice = "Set 'visibility' to shared."
            raise Unacceptable("Only a shared image has members.", advice, at="members")

    def create(self, target: Target) -> Seen:
        fields = {name: it for name in _FIELDS if (it := _field(target, name)) is not None}
        seen = self.seen(image := self.post(target, fields), target)
        usual = {} if "owner" in fields else {_USUAL_OWNER: image["owner"]}
        return replace(seen, attributes={**(seen.attributes or {}), **usual})

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        return adding(super().adopt(target, data), **_named(target))

    def update(self, target: Target) -> Seen | None:
        glance, path, wanted = target.cloud.image, self.object_path(target), target.properties
        if (image := self.get(target)) is None:
            return None
        if (seen := self.seen(image, target)).phase is not Phase.READY:
            return seen
        if image["status"] == "queued":
            _download(target)
            return Seen(Phase.BUSY, detail="Downloading")
        if steps := _patch(target, image):
            glance.patch(path, steps, headers=_JSON_PATCH)
        if {"members", "visibility"} & {*target.changed} and wanted["visibility"] == "shared":
            _share(target)
        is_due = target.action == "CREATE" or "active" in target.changed
        if is_due and wanted["active"] != (image["status"] == "active"):
            action = "reactivate" if wanted["active"] else "deactivate"
            glance.post(f"{path}/actions/{action}", None)
        return adding(self.observe(target), **_named(target))

    def listing_query(self, targets: Sequence[Target]) -> Json:
        return {"id": f"in:{','.join(sorted(it.id for it in targets[:_PAGE]))}"}

    def read_back(self, shown: Json, target: Target) -> Properties:
        keys = map(json_key, target.properties.get("extra_properties", ()))
        extra = {key: shown[key] for key in keys if key in shown}
        found = dict.fromkeys(_FIELDS) | super().read_back(shown, target)  # unset ones are absent
        return found | {"extra_properties": extra, "active": shown["status"] != "deactivated"}

    def phase(self, shown: Json) -> Phase:
        status = shown["status"]
        # An image stays queued until its import has begun, and is queued again if that fails.
        is_asked_for = status == "queued" and shown.get("os_glance_import_task")
        if is_asked_for or status in ("importing", "saving", "uploading"):
            return Phase.BUSY
        has_failed = status == "queued" and "os_glance_failed_import" in shown
        return Phase.FAILED if has_failed or status == "killed" else Phase.READY

    def describe(self, shown: Json, phase: Phase) -> str:
        details = {Phase.BUSY: "Downloading", Phase.FAILED: "Glance could not import its location."}
        return details.get(phase, "")

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        """Never, since Glance does not free a deleted image's id."""
        return False


def _named(target: Target) -> Json:
    """Record the template's `extra_properties` keys, so that an update removes no other fields."""
    return {_EXTRA_KEYS: list(map(json_key, target.properties["extra_properties"]))}


def _field(target: Target, name: str) -> Any:
    value = target.properties.get(name)
    if name == "tags":
        return _MARKER.stamp(value, target)
    if name in ("kernel_id", "ramdisk_id") and value:
        return target.cloud.id_of("image", value)
    if name == "owner" and not value:
        return target.attributes.get(_USUAL_OWNER)
    return None if value == "" else value


def _download(target: Target) -> None:
    method = {"name": "web-download", "uri": target.properties["location"]}
    try:
        target.cloud.image.post(f"/images/{target.id}/import", {"method": method})
    except CloudError as refusal:
        if refusal.status == 400:
            raise CloudError(f"Glance will not download the image. {refusal}") from None
        raise


def _patch(target: Target, image: Json) -> list[Json]:
    wanted = {name: _field(target, name) for name in _FIELDS if name in target.changed}
    if "extra_properties" in target.changed:
        wanted = dict.fromkeys(target.attributes.get(_EXTRA_KEYS, ())) | wanted
        for key, it in target.properties["extra_properties"].items():
            is_text = isinstance(image.get(key, ""), str)  # custom fields must be strings
            wanted[json_key(key)] = json_key(it) if is_text and it is not None else it
    steps: list[Json] = []
    for key, value in wanted.items():
        path = "/" + key.replace("~", "~0").replace("/", "~1")
        if value is not None and value != image.get(key):
            steps.append({"op": "add", "path": path, "value": value})
        elif value is None and key == "owner":
            raise CloudError("Glance cannot unset 'owner'. Give the id of this stack's project.")
        elif value is None and key in image:
            steps.append({"op": "remove", "path": path})
    return steps


def _share(target: Target) -> None:
    glance, path = target.cloud.image, f"/images/{target.id}/members"
    present = {it["member_id"] for it in glance.get(path)["members"]}
    wanted = set(filter(None, target.properties.get("members", ())))
    for member in sorted(wanted - present):
        glance.post(path, {"member": member})
    for member in sorted(present - wanted):
        glance.delete(f"{path}/{quote(member, safe='')}")
