"""Updates a volume one step at a time. Progress that Cinder does not show is kept in attributes."""

import json
from collections.abc import Mapping
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError, NotYet

from ..base import Phase, Seen, Target
from .link import Link, fetch_volume

TOKEN_KEY, STACK_KEY = "hearth_resource", "hearth_stack"
RESTORED = "restored_from"
_DETACHED = "to_reattach"
_ASKED = "last_asked"


def metadata(target: Target) -> dict[str, str]:
    given = target.properties["metadata"].items()
    return {str(key): it if isinstance(it, str) else json.dumps(it) for key, it in given}


def tokens(target: Target) -> dict[str, str]:
    return {TOKEN_KEY: target.token, STACK_KEY: target.stack_token}


def labels(target: Target) -> Json:
    wanted = target.properties
    return {
        "name": wanted.get("name") or target.name,
        "description": wanted.get("description"),
        "metadata": metadata(target) | tokens(target),
    }


def is_stamped(target: Target, volume: Json) -> bool:
    """Whether its description still has the token, as after a create from a backup."""
    return (volume["description"] or "").endswith(target.token)


def next_step(target: Target, volume: Json) -> Seen | None:
    """Start the update's next step. Returns None once there is nothing left to wait for."""
    if (status := volume["status"]).startswith("error"):
        raise CloudError(f"Cinder shows it as '{status}'. An administrator can reset that.")
    if status not in ("available", "in-use"):
        raise NotYet(f"Waiting for the volume: {status}")
    for step in (_extend, _retype, _restore, _set_read_only, _reattach):
        if seen := step(target, volume):
            return seen
    is_restored = "backup_id" in target.changed or is_stamped(target, volume)
    if stale := [it for it in labels(target) if is_restored or it in target.changed]:
        fresh = {key: it for key, it in labels(target).items() if key in stale}
        target.cloud.volume.put(f"/volumes/{target.id}", {"volume": fresh})
    return None


def _new(target: Target, name: str) -> object:
    return target.properties.get(name) if name in target.changed else None


def _extend(target: Target, volume: Json) -> Seen | None:
    if not isinstance(size := _new(target, "size"), int) or size == volume["size"]:
        return None
    if size < volume["size"]:
        raise CloudError(f"A volume cannot shrink, and this one has {volume['size']} GiB.")
    return _act(target, {"os-extend": {"new_size": size}}, "Extending")


def _retype(target: Target, volume: Json) -> Seen | None:
    if "volume_type" not in target.changed:
        return None
    wanted = _wanted_type(target, volume)
    if volume["volume_type"] in (wanted["name"], wanted["id"]):
        return None
    retype = {"new_type": wanted["id"], "migration_policy": "never"}
    return _act(target, {"os-retype": retype}, "Retyping")


def _wanted_type(target: Target, volume: Json) -> Mapping[str, Any]:
    """The volume's desired type. If none is named: its source's type, or else Cinder's default."""
    cloud = target.cloud
    if name := target.properties.get("volume_type"):
        return cloud.find("type", name)
    source = volume.get("source_volid")
    if snapshot_id := volume.get("snapshot_id"):
        found = cloud.volume.get_if_present(f"/snapshots/{snapshot_id}")
        source = found and found["snapshot"]["volume_id"]
    if source and (origin := fetch_volume(cloud, source)):
        return cloud.find("type", origin["volume_type"])
    return dict(cloud.volume.get("/types/default")["volume_type"])


def _restore(target: Target, volume: Json) -> Seen | None:
    backup = _new(target, "backup_id")
    done = target.attributes.get(RESTORED, volume["metadata"].get("src_backup_id"))
    if not backup or backup == done:
        return None
    path = f"/backups/{target.cloud.id_of('backup', str(backup))}/restore"
    if seen := _detach(target, volume):
        return seen
    target.cloud.volume.post(path, {"restore": {"volume_id": target.id}})
    return Seen(Phase.BUSY, detail="Restoring the backup", attributes={RESTORED: backup})


def _set_read_only(target: Target, volume: Json) -> Seen | None:
    wanted = bool(_new(target, "read_only"))
    if "read_only" not in target.changed or wanted == (
        volume["metadata"].get("readonly") == "True"
    ):
        return None
    action = {"os-update_readonly_flag": {"readonly": wanted}}
    return _detach(target, volume) or _act(target, action, "Setting read_only")


def _detach(target: Target, volume: Json) -> Seen | None:
    """Detach the volume from one more server.

    Attachments are stored first, so that all are restored.
    """
    owed = target.attributes.get(_DETACHED, {})
    present = {it["server_id"]: it["device"] for it in volume["attachments"] if it["server_id"]}
    if present.keys() - owed.keys():
        return Seen(Phase.BUSY, detail="Detaching", attributes={_DETACHED: owed | present})
    for server_id in owed:
        if (link := Link(target.cloud, server_id, target.id)).fetch():
            link.detach()
            return Seen(Phase.BUSY, detail="Detaching")
    return None


def _reattach(target: Target, volume: Json) -> Seen | None:
    if not (owed := dict(target.attributes.get(_DETACHED, {}))):
        return None
    server_id, device = owed.popitem()
    link = Link(target.cloud, server_id, target.id)
    if target.cloud.compute.get_if_present(f"/servers/{server_id}") and not link.fetch():
        link.attach(device)
        return Seen(Phase.BUSY, detail="Attaching again")
    return Seen(Phase.BUSY, detail="Attaching again", attributes={_DETACHED: owed})


def _act(target: Target, action: Json, doing: str) -> Seen:
    """Send a volume action.

    Being asked twice is an error: Cinder may accept an action and then drop it silently.
    """
    if target.attributes.get(_ASKED) == (asked := f"{doing} {target.started_at}"):
        raise CloudError(f"{doing} had no effect. 'openstack volume message list' may say why.")
    target.cloud.volume.post(f"/volumes/{target.id}/action", action)
    return Seen(Phase.BUSY, detail=doing, attributes={_ASKED: asked})
