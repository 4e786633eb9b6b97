"""Saves a volume as a Cinder backup. A Cinder snapshot would prevent the volume's delete."""

from orchestrator.cloud.errors import NotOffered, NotYet, TemporaryError, WrongAnswer

from ..base import Phase, Seen
from ..contract.protocols import BacksUp
from ..contract.target import BackupTarget
from .link import BUSY, IN_MOTION, fetch_volume, servers_of

_BUSY = ("creating", "deleting", "restoring")


class VolumeBackups(BacksUp):
    def create_backup(self, backup: BackupTarget, *, while_in_use: bool) -> str | None:
        if (volume := fetch_volume(backup.cloud, backup.source_id)) is None:
            return None
        if (status := volume["status"]) in (*BUSY, *IN_MOTION):
            raise NotYet(f"Waiting for the volume: {status}")
        if status == "in-use" and not while_in_use:
            raise NotYet(f"It is still attached to the server {', '.join(servers_of(volume))}.")
        labels = {"name": backup.name, "description": backup.token}
        request = {"backup": {"volume_id": backup.source_id, "force": while_in_use, **labels}}
        try:
            return str(backup.cloud.volume.post("/backups", request)["backup"]["id"])
        except TemporaryError as error:
            if error.status == 503 and "cinder-backup" in str(error):
                raise NotOffered(f"The cloud has no backup service. {error}") from None
            raise

    def find_backups(self, backup: BackupTarget) -> list[str]:
        found = backup.cloud.volume.list("/backups/detail", "backups", volume_id=backup.source_id)
        return [it["id"] for it in found if it["description"] == backup.token]

    def observe_backup(self, backup: BackupTarget) -> Seen | None:
        if (found := backup.cloud.volume.get_if_present(f"/backups/{backup.id}")) is None:
            return None
        status, cause = found["backup"]["status"], found["backup"].get("fail_reason") or ""
        detail = f"Cinder shows the backup {backup.id} as '{status}'. {cause}".rstrip()
        if status in _BUSY:
            return Seen(Phase.BUSY, detail=detail)
        return Seen(Phase.READY if status == "available" else Phase.FAILED, detail=detail)

    def delete_backup(self, backup: BackupTarget) -> None:
        if (seen := self.observe_backup(backup)) is None or seen.phase is Phase.BUSY:
            return
        try:
            backup.cloud.volume.delete(f"/backups/{backup.id}")
        except WrongAnswer:  # Cinder's 404 for want of a backup service does not name the backup
            if seen.phase is Phase.FAILED:
                raise NotOffered("The cloud has no backup service to delete it.") from None
            raise
