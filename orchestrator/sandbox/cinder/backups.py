"""Cinder's backups. They hold no data, only what Cinder itself saves of a volume's record."""

from orchestrator.json_bodies import Shape

from ..models import Record, Tenant
from ..rest import Json, Refusal, Request, add_record, matching, page
from .api import find, service
from .volumes import begin, begin_restore

_TEXT: Shape = (str, None)
_NEW: Shape = {
    "volume_id": str,
    **dict.fromkeys(("name?", "description?", "container?"), _TEXT),
    "force?": (bool, None),
}
_FILTERS = ("name", "status", "volume_id")
_NO_SERVICE = "Service cinder-backup could not be found."


def _show(backup: Record) -> Json:
    shown = {"description": None, "fail_reason": None, "volume_id": None, **backup.fields}
    return {key: it for key, it in shown.items() if key not in ("volume_metadata", "bootable")}


def _check_room(tenant: Tenant, size: int) -> None:
    sizes = [it.fields["size"] for it in tenant.records.filter(kind="backup")]
    if tenant.is_over_quota(
        sum(sizes) + size, most := tenant.max_backup_gigabytes, "GiB of backups"
    ):
        raise Refusal(
            413,
            "VolumeBackupSizeExceedsAvailableQuota: Requested backup exceeds allowed Backup "
            f"gigabytes quota. Requested {size}G, quota is {most}G and {sum(sizes)}G has been "
            "consumed.",
        )
    if tenant.is_over_quota(len(sizes) + 1, most := tenant.max_backups, "backups"):
        what = f"Maximum number of backups allowed ({most}) exceeded"
        raise Refusal(413, f"BackupLimitExceeded: {what}")


def _outcome(tenant: Tenant) -> Json:
    """Cinder accepts a backup before it looks for a service to make it."""
    if not tenant.has_backup_service:
        return {"status": "error", "fail_reason": "Service not found for creating backup."}
    if tenant.backups_fail:
        return {"status": "error", "fail_reason": "The sandbox is set to fail new backups."}
    return {"status": "available"}


@service.route("POST", "/backups", 202, body={"backup": _NEW})
def create_backup(request: Request) -> Json:
    wanted, tenant = request.body["backup"], request.tenant
    volume = find(tenant, "volume", wanted["volume_id"])
    if (status := volume.fields["status"]) not in ("available", "in-use"):
        rule = "Volume to be backed up must be available or in-use"
        raise Refusal(400, f'Invalid volume: {rule}, but the current status is "{status}".')
    if status == "in-use" and not wanted.get("force"):
        raise Refusal(400, "Invalid volume: Backing up an in-use volume must use the force flag.")
    _check_room(tenant, volume.fields["size"])
    fields = {
        **{key: wanted.get(key) for key in ("name", "description", "container", "volume_id")},
        **{key: volume.fields[key] for key in ("size", "bootable")},
        "status": "creating",
        "created_at": f"{request.now:%Y-%m-%dT%H:%M:%S.%f}",
        "is_incremental": False,
        "has_dependent_backups": False,
        "volume_metadata": volume.fields["metadata"],
    }
    backup = add_record(tenant, "backup", fields)
    begin(backup, request.now, "creating", _outcome(tenant))
    begin(volume, request.now, "backing-up", {})
    return {"backup": {"id": backup.uuid, "name": wanted.get("name"), "links": []}}


@service.route("GET", "/backups/detail")
def list_in_detail(request: Request) -> Json:
    filters = {key: it for key, it in request.query.items() if key in _FILTERS}
    shown = [_show(it) for it in request.tenant.records.filter(kind="backup")]
    return {"backups": page(matching(shown, filters), request.query)}


@service.route("GET", "/backups")
def list_backups(request: Request) -> Json:
    found = list_in_detail(request)["backups"]
    return {"backups": [{"id": it["id"], "name": it["name"], "links": []} for it in found]}


@service.route("GET", "/backups/{}")
def show_backup(request: Request, uuid: str) -> Json:
    return {"backup": _show(find(request.tenant, "backup", uuid))}


@service.route("DELETE", "/backups/{}", 202)
def delete_backup(request: Request, uuid: str) -> None:
    backup = find(request.tenant, "backup", uuid)
    if backup.fields["status"] not in ("available", "error"):
        raise Refusal(400, "Invalid backup: Backup status must be available or error")
    if not request.tenant.has_backup_service:
        raise Refusal(404, _NO_SERVICE)
    begin(backup, request.now, "deleting", None)


@service.route("POST", "/backups/{}/restore", 202, body={"restore": {"volume_id": str}})
def restore(request: Request, uuid: str) -> Json:
    backup = find(request.tenant, "backup", uuid)
    volume = find(request.tenant, "volume", request.body["restore"]["volume_id"])
    if volume.fields["status"] != "available":
        raise Refusal(400, "Invalid volume: Volume to be restored to must be available")
    if (size := volume.fields["size"]) < (needed := backup.fields["size"]):
        what = f"volume size {size} is too small to restore backup of size {needed}."
        raise Refusal(400, f"Invalid volume: {what}")
    if not request.tenant.has_backup_service:
        raise Refusal(404, _NO_SERVICE)
    begin_restore(backup, volume, request.now, "restoring-backup")
    return {"restore": {"backup_id": uuid, "volume_id": volume.uuid, "volume_name": volume.name}}
