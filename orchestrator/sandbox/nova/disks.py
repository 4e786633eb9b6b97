"""The block devices of a boot request."""

from orchestrator.json_bodies import Shape

from ..cinder import attachments
from ..cinder.api import find
from ..cinder.volumes import make_volume
from ..models import Record, Server
from ..rest import Json, Refusal, Request
from .api import find_image

_SHARED: dict[str, Shape] = {
    "device_name?": str,
    "volume_size?": int,
    "delete_on_termination?": bool,
}
FIELDS: dict[str, Shape] = {
    "block_device_mapping?": [{**_SHARED, "volume_id?": str, "snapshot_id?": str}],
    "block_device_mapping_v2?": [
        {
            **_SHARED,
            "source_type": str,
            "destination_type?": str,
            "uuid?": str,
            "volume_type?": str,
            "boot_index?": (int, str, None),
        }
    ],
}


def give_volumes(server: Server, request: Request) -> None:
    fields = request.body["server"]
    old = map(_in_new_form, fields.get("block_device_mapping", ()))
    devices = fields.get("block_device_mapping_v2") or list(old)
    roots = [it for it in devices if str(it.get("boot_index")) == "0"]
    if len(roots) > 1 or not (roots or server.image):
        what = "Boot sequence for the instance and image/block device mapping combination"
        raise Refusal(400, f"Block Device Mapping is Invalid: {what} is not valid.")
    for device in (it for it in devices if it.get("destination_type") == "volume"):
        try:
            volume = _volume(device, request)
        except Refusal as refusal:
            raise Refusal(400, f"Block Device Mapping is Invalid: {refusal.message}") from None
        if device in roots and volume.fields["bootable"] != "true":
            raise Refusal(400, f"Block Device {volume.uuid} is not bootable.")
        name = device.get("device_name") or ("vda" if device in roots else "")
        path = f"/dev/{name.removeprefix('/dev/')}" if name else None
        goes_too = device.get("delete_on_termination", False)
        attachments.take(server, volume, request.now, path, delete_on_termination=goes_too)


def _in_new_form(device: Json) -> Json:
    kind = "snapshot" if "snapshot_id" in device else "volume"
    is_root = device.get("device_name") in ("vda", "/dev/vda")
    source = {"source_type": kind, "uuid": device.get(f"{kind}_id", "")}
    return device | source | {"destination_type": "volume", "boot_index": 0 if is_root else -1}


def _volume(device: Json, request: Request) -> Record:
    tenant, kind, source = request.tenant, device["source_type"], device.get("uuid", "")
    if kind == "volume":
        return find(tenant, kind, source)
    wanted = {"size": device.get("volume_size"), "volume_type": device.get("volume_type")}
    if kind == "image":
        wanted["imageRef"] = find_image(tenant, source)
    elif kind == "snapshot":
        wanted["snapshot_id"] = source
    return make_volume(tenant, request.now, wanted)
