"""A volume attachment. Nova attaches and detaches, and Cinder reports the progress."""

from dataclasses import dataclass

from orchestrator.cloud.client import Cloud, Json
from orchestrator.cloud.errors import CloudError, Conflict, NotYet

BUSY = {
    *("creating", "downloading", "uploading", "managing", "maintenance", "deleting"),
    *("attaching", "detaching", "extending", "retyping", "backing-up", "restoring-backup"),
}
IN_MOTION = ("reserved", "attaching", "detaching")


def fetch_volume(cloud: Cloud, volume_id: str) -> Json | None:
    found = cloud.volume.get_if_present(f"/volumes/{volume_id}")
    return found["volume"] if found else None


def servers_of(volume: Json) -> list[str]:
    return [it["server_id"] or "outside Nova" for it in volume["attachments"]]


@dataclass(frozen=True)
class Link:
    cloud: Cloud
    server_id: str
    volume_id: str

    def __str__(self) -> str:
        return f"{self.server_id}:{self.volume_id}"

    def fetch(self) -> Json | None:
        """Nova's attachment, which exists from the attach request until the detach has ended."""
        found = self.cloud.compute.get_if_present(f"{self._path}/{self.volume_id}")
        return found["volumeAttachment"] if found else None

    def server(self) -> Json:
        return dict(self.cloud.compute.get(f"/servers/{self.server_id}")["server"])

    def attach(self, device: str | None) -> None:
        self._await_server()
        wanted = {"volumeId": self.volume_id, **({"device": device} if device else {})}
        try:
            self.cloud.compute.post(self._path, {"volumeAttachment": wanted})
        except Conflict as refusal:
            raise NotYet(str(refusal)) from None

    def detach(self) -> None:
        self._await_server()
        try:
            self.cloud.compute.delete(f"{self._path}/{self.volume_id}")
        except CloudError as refusal:
            if refusal.status in (400, 409):  # the volume is busy, or the server is locked
                raise NotYet(str(refusal)) from None
            raise

    @property
    def _path(self) -> str:
        return f"/servers/{self.server_id}/os-volume_attachments"

    def _await_server(self) -> None:
        """Raise `NotYet` while the server is busy.

        Nova would accept a request during a resize, and might then lose track of the volume.
        """
        server = self.server()
        is_resizing = server["status"] in ("RESIZE", "VERIFY_RESIZE", "REVERT_RESIZE")
        if doing := server.get("OS-EXT-STS:task_state") or (is_resizing and "resizing"):
            raise NotYet(f"Waiting for the server {server['name']}: {doing}")
