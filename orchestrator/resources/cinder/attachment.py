from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from orchestrator.cloud.client import Cloud
from orchestrator.cloud.errors import CloudError, NotFound, NotYet
from orchestrator.cloud.listings import Listable
from orchestrator.language.values import lift

from ..base import Claim, CloudType, Instance, Phase, Properties, Seen, Target
from ..contract.protocols import (
    AltersOthers,
    Association,
    AttachesToServer,
    DeletesBeforeReplace,
    Locks,
    ReadsProperties,
)
from ..schema import String
from .link import IN_MOTION, Link, fetch_volume, servers_of
from .volume import VOLUMES

DETACH_TIMEOUT = timedelta(minutes=5)
"""How long to wait for another server to detach the volume, as when two attachments swap."""


class VolumeAttachment(
    CloudType,
    Association,
    AltersOthers,
    AttachesToServer,
    DeletesBeforeReplace,
    Locks,
    ReadsProperties,
):
    """Attaches a volume to a server. A change detaches it first."""

    name = "OS::Cinder::VolumeAttachment"
    service_name = "Nova"
    properties = {
        "instance_uuid": String("The server.", required=True, refers_to="server"),
        "volume_id": String("The volume.", required=True, refers_to="volume"),
        "mountpoint": String(
            "The device to ask for; the hypervisor may choose another.", shown_as=["device"]
        ),
    }
    example = """
        server:
          type: OS::Nova::Server
          properties:
            image: {get_param: image}
            flavor: {get_param: flavor}
            networks: [{network: {get_param: network}}]
        volume: {type: OS::Cinder::Volume, properties: {size: 1}}
        it:
          type: OS::Cinder::VolumeAttachment
          properties: {instance_uuid: {get_resource: server}, volume_id: {get_resource: volume}}
    """

    def claims(self, properties: Properties) -> Iterable[Claim]:
        yield Claim("volume", (properties.get("volume_id"),), may_be_shared=True)

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return True

    def reference(self, me: Instance) -> Any:
        """As in Heat, the volume's id."""
        return lift(lambda both: both and both.rpartition(":")[2], me.physical_id)

    def actual_properties(self, shown: Mapping[str, Any], cloud: Cloud) -> Properties:
        ends = {"instance_uuid": shown["serverId"], "volume_id": shown["volumeId"]}
        return ends | {"mountpoint": shown["device"]}

    def lock_id(self, target: Target) -> str:
        return link.server_id if (link := _link_if_any(target)) else ""

    def altered_ids(self, target: Target) -> Collection[str]:
        return target.id.split(":")

    def attached_server(self, physical_id: str) -> str:
        return physical_id.rpartition(":")[0]

    def create(self, target: Target) -> Seen:
        link = _link(target)
        volume = target.cloud.volume.get(f"/volumes/{link.volume_id}")["volume"]
        if (status := volume["status"]) not in ("available", "in-use") and "error" not in status:
            raise NotYet(f"Waiting for the volume: {status}")
        others = [it for it in servers_of(volume) if it != link.server_id]
        if others and not volume["multiattach"]:
            may_wait = target.now < target.started_at + DETACH_TIMEOUT
            blocker = f"The volume is still attached to the server {others[0]}."
            raise NotYet(blocker) if may_wait else CloudError(blocker)
        link.attach(target.properties.get("mountpoint"))
        return Seen(Phase.BUSY, str(link), "Attaching")

    def find(self, target: Target) -> list[str]:
        """Find the attachment by its server and volume. It cannot carry a token, but is unique."""
        return [str(link)] if (link := _link_if_any(target)) and link.fetch() else []

    def listed_as(self, physical_id: str) -> Sequence[tuple[Listable, str]]:
        _, is_whole, volume_id = physical_id.partition(":")
        return [(VOLUMES, volume_id)] if is_whole else []

    def observe(self, target: Target) -> Seen | None:
        if not (link := _link_if_any(target)) or not (shown := link.fetch()):
            return None
        if (volume := fetch_volume(target.cloud, link.volume_id)) is None:
            return Seen(Phase.FAILED, detail="Its volume no longer exists.")
        if volume["status"] in IN_MOTION or link.server_id not in servers_of(volume):
            return Seen(Phase.BUSY, detail=f"The volume is {volume['status']}")
        return Seen(id=str(link), attributes={"show": shown})

    def delete(self, target: Target) -> Seen | None:
        if not (link := _link_if_any(target)) or not link.fetch():
            return None
        volume = fetch_volume(target.cloud, link.volume_id)
        if volume and (status := volume["status"]).startswith("error"):
            if target.site.is_being_deleted(link.server_id):
                return None  # deleting the server frees the volume
            what = f"Cinder shows the volume as '{status}', and so will not detach it."
            raise CloudError(f"{what} Have an administrator reset it, or delete the server too.")
        # Nova detaches nothing from a server that is suspended or in ERROR.
        if target.stack_token in (server := link.server()).get("tags", ()):
            if server["status"] == "ERROR":
                return None  # the stack's delete of that server frees the volume
            if server["status"] == "SUSPENDED" and not server.get("OS-EXT-STS:task_state"):
                # Someone else suspended it, or the engine would have resumed it by now.
                target.cloud.compute.post(f"/servers/{link.server_id}/action", {"resume": None})
        link.detach()
        return Seen(Phase.BUSY, detail="Detaching")


def _link(target: Target) -> Link:
    """The target's server and volume. An id adopted from Heat names only the volume."""
    cloud, wanted = target.cloud, target.properties
    server_id, _, volume_id = target.id.rpartition(":")
    return Link(
        cloud,
        server_id or cloud.id_of("server", wanted["instance_uuid"]),
        volume_id or cloud.id_of("volume", wanted["volume_id"]),
    )


def _link_if_any(target: Target) -> Link | None:
    try:
        return _link(target)
    except NotFound:
        return None
