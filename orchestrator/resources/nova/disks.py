"""A server's block devices, in both of Heat's forms."""

from typing import Any

from orchestrator.cloud.client import Cloud, Json
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Footprint, Properties, may_set
from ..cinder import quota
from ..schema import Boolean, Integer, List, Map, String

OLD, NEW = "block_device_mapping", "block_device_mapping_v2"

_SOURCES = {"volume_id": "volume", "snapshot_id": "snapshot", "image": "image"}
_LOCAL = ("swap_size", "ephemeral_size", "ephemeral_format")
_SHARED = {
    "volume_id": String("An existing volume.", refers_to="volume"),
    "snapshot_id": String("A snapshot to make a volume from.", refers_to="snapshot"),
    "volume_size": Integer("In GiB."),
    "delete_on_termination": Boolean("Whether the volume goes with the server.", implied=False),
}
_PLACEMENT = {
    "device_name": String("Such as vdb."),
    "device_type": String(choices=("cdrom", "disk"), implied="disk"),
    "disk_bus": String(choices=("ide", "lame_bus", "sata", "scsi", "usb", "virtio")),
    "boot_index": Integer("0, the default for a volume, boots; -1 never does.", implied=0),
}
PROPERTIES = {
    OLD: List(
        "Its volumes. It boots from the one named vda.",
        of=Map(fields={"device_name": String("Such as vda.", required=True), **_SHARED}),
    ),
    NEW: List(
        "Its volumes and local disks.",
        of=Map(
            fields={
                **_SHARED,
                **_PLACEMENT,
                "image": String(
                    "An image to make a volume from.", formerly="image_id", refers_to="image"
                ),
                "volume_type": String("The type of a new volume.", refers_to="type"),
                "swap_size": Integer("A local swap disk, in MiB."),
                "ephemeral_size": Integer("A blank local disk, in GiB.", min=1),
                "ephemeral_format": String(choices=("ext2", "ext3", "ext4", "xfs", "ntfs")),
            }
        ),
    ),
}


def validate(server: Properties) -> None:
    if not all(_has_shape(server.get(form, [])) for form in PROPERTIES):
        return
    old, new = server.get(OLD, []), server.get(NEW, [])
    if old and new:
        raise Unacceptable(f"'{OLD}' and '{NEW}' are both given.", f"Keep '{NEW}'.", at=OLD)
    for disk in (*old, *new):
        sources = [key for key in (*_SOURCES, "swap_size") if _is_certain(disk.get(key))]
        if len(sources) > 1 or not disk.keys() & {*_SOURCES, *_LOCAL}:
            what = "A block device needs exactly one source."
            advice = "Give a volume, a snapshot, an image, or the size of a local disk."
            raise Unacceptable(what, advice, at=OLD if old else NEW)
    sourced = [it for it in new if it.keys() & _SOURCES.keys()]
    may_boot = [it for it in sourced if "boot_index" not in it or may_set(it, "boot_index", 0)]
    if not ("image" in server or may_boot or any(_may_be_root(it) for it in old)):
        what = "The server has nothing to boot from."
        advice = "Give it an 'image', or a bootable block device."
        raise Unacceptable(what, advice, code="missing-property")
    roots = [it.get(key) for it in may_boot if is_known(it.get("boot_index")) for key in _SOURCES]
    if sum(map(_is_certain, [server.get("image"), *roots])) > 1:
        what = "The server has more than one thing to boot from."
        raise Unacceptable(what, "Give the other devices 'boot_index: -1'.", at=NEW)


def volumes(server: Properties) -> set[str]:
    return {it["volume_id"] for it in _all(server) if it.get("volume_id")}


def takes_a_volume_along(server: Properties) -> bool:
    """Whether Nova deletes a volume with the server, be it one that Nova made for it."""
    volumes = (it for it in _all(server) if any(map(it.get, _SOURCES)))
    return any(it.get("delete_on_termination") for it in volumes)


def deleted_with_it(server: Properties) -> list[str]:
    """The existing volumes that Nova deletes with the server."""
    doomed = (it for it in _all(server) if it.get("delete_on_termination"))
    return [it["volume_id"] for it in doomed if it.get("volume_id")]


def footprint(server: Properties, *, only_if_deleted_with_it: bool = False) -> Footprint:
    """The quota used by the volumes that Nova creates for the server."""
    if not all(_has_shape(server.get(form, [])) for form in PROPERTIES):
        return dict.fromkeys(quota.footprint([None]))
    made = [it for it in _all(server) if it.get("image") or it.get("snapshot_id")]
    counted = (it for it in made if it.get("delete_on_termination") or not only_if_deleted_with_it)
    return quota.footprint([it.get("volume_size") for it in counted])


def share_a_volume(old: Properties, new: Properties) -> bool:
    """Whether the new server needs a volume that the old one holds, and that survives
    its delete.
    """
    shared = [it for it in _all(old) if it.get("volume_id") in volumes(new)]
    return bool(shared) and not any(it.get("delete_on_termination") for it in shared)


def boot_fields(server: Properties, image_id: str, cloud: Cloud) -> Json:
    if old := server.get(OLD):
        return {OLD: [_old_form(disk, cloud) for disk in old]}
    if not (new := server.get(NEW)):
        return {}
    # Once there is any mapping, Nova wants the image's own disk among them.
    root = {"uuid": image_id, "source_type": "image", "destination_type": "local"}
    roots = [root | {"boot_index": 0, "delete_on_termination": True}] if image_id else []
    return {NEW: [*roots, *filter(None, (_new_form(disk, cloud) for disk in new))]}


def _old_form(disk: Properties, cloud: Cloud) -> Json:
    given = {key: value for key, value in disk.items() if value}
    return given | {key: cloud.id_of(_SOURCES[key], given[key]) for key in given.keys() & _SOURCES}


def _new_form(disk: Properties, cloud: Cloud) -> Json:
    device: Json = {"source_type": "blank", "destination_type": "local", "boot_index": -1}
    if key := next(filter(disk.get, _SOURCES), None):
        source = {"source_type": _SOURCES[key], "uuid": cloud.id_of(_SOURCES[key], disk[key])}
        device = source | {"destination_type": "volume", "boot_index": 0}
    elif disk.get("swap_size"):
        device |= {"guest_format": "swap", "volume_size": disk["swap_size"]}
    elif disk.get("ephemeral_size") or disk.get("ephemeral_format"):
        device["guest_format"] = disk.get("ephemeral_format")
        device["volume_size"] = disk.get("ephemeral_size")
    else:
        return {}
    device["delete_on_termination"] = disk.get("delete_on_termination", key is None)
    device |= {name: disk.get(name, device.get(name)) for name in _PLACEMENT}
    if disk.get("volume_size"):
        device["volume_size"] = disk["volume_size"]
    if disk.get("volume_type"):
        device["volume_type"] = cloud.id_of("type", disk["volume_type"])
    return {name: value for name, value in device.items() if value not in (None, "")}


def _all(server: Properties) -> list[Properties]:
    return [disk for form in PROPERTIES for disk in server.get(form, [])]


def _has_shape(disks: Any) -> bool:
    return isinstance(disks, list) and all(isinstance(disk, dict) for disk in disks)


def _is_certain(value: Any) -> bool:
    return bool(value) and is_known(value)


def _may_be_root(disk: Properties) -> bool:
    return may_set(disk, "device_name", "vda") or disk["device_name"] == "/dev/vda"
