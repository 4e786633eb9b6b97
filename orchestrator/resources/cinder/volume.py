import json
from collections.abc import Mapping, Sequence
from typing import Any

from orchestrator.cloud.client import Cloud, Json
from orchestrator.cloud.errors import CloudError, NotYet
from orchestrator.cloud.listings import Listable
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import CloudType, Find, Footprint, Phase, Properties, Seen, Target
from ..contract.protocols import (
    Blocker,
    ListsObjects,
    ObservesInBatch,
    Prepares,
    ReadsProperties,
    ReportsBlockers,
    Restamps,
    UsesQuota,
)
from ..drift import MOST_READ_ALONE
from ..schema import Boolean, Ignored, Integer, Map, String
from . import changes, quota
from .backups import VolumeBackups
from .changes import STACK_KEY, TOKEN_KEY
from .link import BUSY, fetch_volume, servers_of

_SOURCES = {
    "backup_id": ("backup", "backup_id"),
    "image": ("image", "imageRef"),
    "snapshot_id": ("snapshot", "snapshot_id"),
    "source_volid": ("volume", "source_volid"),
}
"""For each source property: the kind of object that it names, and Cinder's field for it."""
_AS_TEXT = {
    "availability_zone": "Its zone.",
    "size": "Its size in GiB.",
    "snapshot_id": "The snapshot that it was made from.",
    "source_volid": "The volume that it was made from.",
    "volume_type": "Its type.",
    "status": "Cinder's status for it.",
    "created_at": "When it was made.",
    "bootable": "Whether a server can boot from it.",
    "encrypted": "Whether it is encrypted.",
    "multiattach": "Whether several servers can have it at once.",
    "attachments": "Its attachments, as text.",
}
# A volume in error_extending or error_restoring may still hold its data, so it is not replaced.
_BROKEN = ("error", "error_deleting")
_CINDERS_KEYS = ("readonly", "attached_mode", "src_backup_id")
"""The keys that Cinder itself puts in a volume's metadata."""

VOLUMES = Listable(
    "block_storage", "/volumes/detail", "volumes", is_busy=lambda it: _seen(it).phase is Phase.BUSY
)


class Volume(
    CloudType,
    ListsObjects,
    ObservesInBatch,
    Prepares,
    ReadsProperties,
    ReportsBlockers,
    Restamps,
    UsesQuota,
    VolumeBackups,
):
    """A disk: empty, or copied from an image, a snapshot, a backup or another volume."""

    name = "OS::Cinder::Volume"
    findable_as = "volume"
    service_name = "Cinder"
    properties = {
        "size": Integer(
            "In GiB. It can grow, also while attached.",
            min=1,
            in_place=True,
            only_grows=True,
            shown_as=["size"],
        ),
        "name": String("Its name.", in_place=True),
        "description": String("Its description.", in_place=True),
        "metadata": Map("Keys and values to store with it.", default={}, in_place=True),
        "volume_type": String("Its type.", in_place=True, refers_to="type"),
        "availability_zone": String("Its zone.", shown_as=["availability_zone"]),
        "image": String(
            "An image to copy.",
            formerly="imageRef",
            refers_to="image",
            shown_as=["volume_image_metadata", "image_id"],
        ),
        "snapshot_id": String(
            "A snapshot to copy.", refers_to="snapshot", shown_as=["snapshot_id"]
        ),
        "source_volid": String("A volume to copy.", refers_to="volume", shown_as=["source_volid"]),
        # A restore overwrites the metadata, so an update must follow the create.
        "backup_id": String(
            "A backup to restore.",
            in_place=True,
            erases=True,
            after_create=True,
            refers_to="backup",
        ),
        "read_only": Boolean(
            "A change detaches it briefly.", in_place=True, after_create=True, implied=False
        ),
        "scheduler_hints": Map("Hints for Cinder's scheduler."),
        "multiattach": Ignored("The volume's type decides that."),
    }
    attributes = {
        **_AS_TEXT,
        "display_name": "Its name.",
        "display_description": "Its description.",
        "metadata": "Its metadata, as JSON text.",
        "metadata_values": "Its metadata.",
        "attachments_list": "Its attachments.",
    }
    holds_data = "volume"
    example = "it: {type: OS::Cinder::Volume, properties: {size: 1, metadata: {tier: 1}}}"
    example_change = {"size": 2, "name": "data", "metadata": {"tier": 2}, "read_only": True}

    def validate(self, properties: Properties) -> None:
        if properties.get("backup_id"):
            return
        sources = [it for it in _SOURCES if properties.get(it)]
        if len(certain := [it for it in sources if is_known(properties[it])]) > 1:
            what = f"A volume has one source, but {' and '.join(certain)} are given."
            raise Unacceptable(what, "Keep one.", at=certain[1])
        if "size" not in properties and not set(sources) - {"image"}:
            advice = "Give 'size', or a snapshot, backup or volume to take it from."
            raise Unacceptable("The volume has no size.", advice)

    def footprint(self, properties: Properties, find: Find) -> Footprint:
        size = properties.get("size")
        if size is None and (source := next(filter(properties.get, _SOURCES), None)):
            size = find(_SOURCES[source][0], properties[source]).get("size")
        return quota.footprint([size])

    def prepare(self, target: Target) -> Mapping[str, Any]:
        return {changes.RESTORED: target.properties.get("backup_id")}

    def create(self, target: Target) -> Seen:
        wanted, cloud, volume = target.properties, target.cloud, changes.labels(target)
        volume |= {it: wanted[it] for it in ("size", "availability_zone") if wanted.get(it)}
        if wanted.get("volume_type"):
            volume["volume_type"] = cloud.id_of("type", wanted["volume_type"])
        if target.backup:
            saved = cloud.find("backup", target.backup)  # it may have outgrown its template
            volume |= {"backup_id": saved["id"], "size": max(saved["size"], volume.get("size", 0))}
        elif source := next(filter(wanted.get, _SOURCES), None):
            kind, field = _SOURCES[source]
            volume[field] = cloud.id_of(kind, wanted[source])
        if "backup_id" in volume:  # the backup's metadata will overwrite the token there
            volume["description"] = target.stamped(volume["description"] or "")
        request = {"volume": volume}
        if wanted.get("scheduler_hints"):
            request["OS-SCH-HNT:scheduler_hints"] = wanted["scheduler_hints"]
        return Seen(Phase.BUSY, cloud.volume.post("/volumes", request)["volume"]["id"], "Creating")

    def find(self, target: Target) -> list[str]:
        found = _labelled(target, TOKEN_KEY, target.token)
        if target.backup or target.properties.get("backup_id"):
            name = changes.labels(target)["name"]
            named = target.cloud.volume.list("/volumes/detail", "volumes", name=name)
            found += (it for it in named if changes.is_stamped(target, it))
        return list(dict.fromkeys(it["id"] for it in found))

    def actual_properties(self, shown: Mapping[str, Any], cloud: Cloud) -> Properties:
        return _properties_in(shown)

    def expected_properties(self, target: Target) -> Properties:
        expected, metadata = super().expected_properties(target), changes.metadata(target)
        if "readonly" in metadata:
            del expected["read_only"]
        own = {key: it for key, it in metadata.items() if key not in _CINDERS_KEYS}
        return expected | {"metadata": own}

    def restamp(self, target: Target) -> None:
        path = f"/volumes/{target.id}/metadata"  # a POST leaves the other keys
        target.cloud.volume.post(path, {"metadata": changes.tokens(target)})

    def observe(self, target: Target) -> Seen | None:
        return _seen(volume) if (volume := fetch_volume(target.cloud, target.id)) else None

    def observe_all(self, target: Target) -> dict[str, Seen | None]:
        return {it["id"]: _seen(it) for it in _labelled(target, STACK_KEY, target.stack_token)}

    def list_objects(self, targets: Sequence[Target]) -> Mapping[str, Json]:
        ids, first = {it.id for it in targets if not it.is_missing}, targets[0]
        volumes = _labelled(first, STACK_KEY, first.stack_token)
        if (
            len(ids - {it["id"] for it in volumes}) > MOST_READ_ALONE
        ):  # their tokens may have been removed
            volumes = list(first.cloud.volume.list("/volumes/detail", "volumes"))
        return {it["id"]: it for it in volumes}

    def listed_as(self, physical_id: str) -> Sequence[tuple[Listable, str]]:
        return [(VOLUMES, physical_id)]

    def read_listed(self, listed: Json, target: Target) -> Seen:
        return _seen(listed)

    def update(self, target: Target) -> Seen | None:
        if (volume := fetch_volume(target.cloud, target.id)) is None:
            return None
        if (seen := _seen(volume)).phase is not Phase.READY:
            return seen
        return changes.next_step(target, volume) or self.observe(target)

    def blockers(self, target: Target) -> list[Blocker]:
        servers = servers_of(volume) if (volume := fetch_volume(target.cloud, target.id)) else ()
        return [Blocker(f"the server {it}", (it,)) for it in servers]

    def delete(self, target: Target) -> Seen | None:
        if (volume := fetch_volume(target.cloud, target.id)) is None:
            return None
        if servers := servers_of(volume):
            is_stuck = volume["status"].startswith("error")
            advice = (
                " In error, it comes free only when that server is deleted." if is_stuck else ""
            )
            raise NotYet(f"It is still attached to the server {', '.join(servers)}.{advice}")
        if (seen := _seen(volume)).phase is Phase.BUSY or volume["status"] == "error_deleting":
            return seen
        try:
            target.cloud.volume.delete(f"/volumes/{target.id}")
        except CloudError as refusal:
            if refusal.status == 400:  # Cinder's answer to every kind of "in use"
                raise NotYet(_snapshots_of(target) or str(refusal)) from None
            raise
        return Seen(Phase.BUSY, detail="Deleting")


def _labelled(target: Target, key: str, token: str) -> list[Json]:
    found = target.cloud.volume.list("/volumes/detail", "volumes", metadata=str({key: token}))
    return [it for it in found if it["metadata"].get(key) == token]


def _snapshots_of(target: Target) -> str:
    found = target.cloud.volume.list("/snapshots", "snapshots", volume_id=target.id)
    ids = [it["id"] for it in found if it.get("volume_id") == target.id]
    return f"It still has the snapshot {ids[0]}." if ids else ""


def _properties_in(volume: Mapping[str, Any]) -> Properties:
    plain = ("name", "description", "size", "volume_type", "availability_zone")
    metadata = {key: it for key, it in volume["metadata"].items() if not Target.is_token(it)}
    own = {key: it for key, it in metadata.items() if key not in _CINDERS_KEYS}
    is_read_only = metadata.get("readonly") == "True"
    return {it: volume[it] for it in plain} | {"metadata": own, "read_only": is_read_only}


def _seen(volume: Json) -> Seen:
    status = volume["status"]
    metadata = {key: it for key, it in volume["metadata"].items() if not Target.is_token(it)}
    attributes = {
        **{name: str(volume[name]) for name in _AS_TEXT},
        "display_name": volume["name"],
        "display_description": volume["description"],
        "metadata": json.dumps(metadata),
        "metadata_values": metadata,
        "attachments_list": volume["attachments"],
        "show": {**volume, "metadata": metadata},
    }
    if status in _BROKEN:
        return Seen(Phase.FAILED, volume["id"], f"Cinder shows it as '{status}'.", attributes)
    phase = Phase.BUSY if status in BUSY else Phase.READY
    return Seen(
        phase, volume["id"], status.capitalize(), attributes, properties=_properties_in(volume)
    )
