import json
from datetime import datetime

from orchestrator.json_bodies import Shape

from .. import glance
from ..models import Record, Tenant
from ..rest import Json, Refusal, Request, add_record, change_record, linked, matching, page
from ..zones import DEFAULT_ZONE, ZONES
from .api import find, service
from .types import DEFAULT_TYPE, MULTIATTACH, find_type

_SOURCES = {"snapshot_id": "snapshot", "source_volid": "volume", "backup_id": "backup"}
_TEXT: Shape = (str, None)
_LABELS: dict[str, Shape] = {"name?": _TEXT, "description?": _TEXT, "metadata?": ({str: str}, None)}
_NEW: Shape = {
    **_LABELS,
    **{f"{it}?": _TEXT for it in (*_SOURCES, "imageRef", "volume_type", "availability_zone")},
    "size?": (int, None),
}
_DELETABLE = ("available", "error", "error_restoring", "error_extending", "error_managing")


def make_volume(tenant: Tenant, now: datetime, wanted: Json) -> Record:
    """Create an available volume from a request's fields. The caller must check the image."""
    zone = wanted.get("availability_zone") or DEFAULT_ZONE
    if zone not in ZONES and not tenant.assume(f"the volume zone '{zone}'"):
        raise Refusal(400, f"Availability zone '{zone}' is invalid.")
    named = [(kind, wanted[key]) for key, kind in _SOURCES.items() if wanted.get(key)]
    if len(named) + bool(wanted.get("imageRef")) > 1:
        raise Refusal(400, "Invalid input received: May specify only one source for a volume.")
    source = find(tenant, *named[0]).fields if named else {}
    if (size := wanted.get("size") or source.get("size", 0)) < source.get("size", 1):
        least = source.get("size", 1)
        raise Refusal(400, f"Invalid input received: Volume size must be at least {least}GB.")
    check_room(tenant, volumes=1, gigabytes=size)
    type_name = wanted.get("volume_type") or source.get("volume_type", DEFAULT_TYPE)
    fields = {
        **{key: wanted.get(key) for key in ("id", "name", "description", *_SOURCES)},
        **of_type(find_type(tenant, type_name)),
        "status": "available",
        "size": size,
        "availability_zone": zone,
        "metadata": wanted.get("metadata") or {},
        "bootable": "true" if wanted.get("imageRef") else source.get("bootable", "false"),
        "created_at": f"{now:%Y-%m-%dT%H:%M:%S.%f}",
        "attachments": [],
        "holders": [],
        "admin_metadata": {},
    }
    return add_record(tenant, "volume", fields)


def of_type(volume_type: Json) -> Json:
    return {
        "volume_type": volume_type["name"],
        "multiattach": MULTIATTACH.items() <= volume_type["extra_specs"].items(),
        "encrypted": bool(volume_type.get("encryption")),
    }


def begin(volume: Record, now: datetime, status: str, outcome: Json | None) -> None:
    """Start a slow operation on a volume or backup. One that is still pending completes at once."""
    volume.fields |= (volume.outcome or {}) if volume.due_at else {}
    if outcome is not None:
        outcome = {"status": volume.fields["status"], **outcome}
    volume.fields["status"] = status
    volume.schedule(now, 0.25, outcome)


def begin_restore(backup: Record, volume: Record, now: datetime, status: str) -> None:
    """Start filling a volume from a backup, whose metadata then replaces the volume's own."""
    if backup.fields["status"] != "available":
        raise Refusal(400, "Invalid backup: Backup status must be available")
    saved = backup.fields.get("volume_metadata", volume.fields["metadata"])
    begin(backup, now, "restoring", {})
    begin(volume, now, status, {"metadata": saved | {"src_backup_id": backup.uuid}})


def _sizes(tenant: Tenant) -> list[int]:
    return [it.fields["size"] for it in tenant.records.filter(kind="volume")]


def check_room(tenant: Tenant, *, volumes: int = 0, gigabytes: int) -> None:
    sizes = _sizes(tenant)
    if tenant.is_over_quota(sum(sizes) + gigabytes, tenant.max_gigabytes, "GiB of volumes"):
        raise Refusal(
            413,
            "VolumeSizeExceedsAvailableQuota: Requested volume or snapshot exceeds allowed "
            f"gigabytes quota. Requested {gigabytes}G, quota is {tenant.max_gigabytes}G and "
            f"{sum(sizes)}G has been consumed.",
        )
    if volumes and tenant.is_over_quota(len(sizes) + volumes, tenant.max_volumes, "volumes"):
        allowed = f"Maximum number of volumes allowed ({tenant.max_volumes})"
        raise Refusal(413, f"VolumeLimitExceeded: {allowed} exceeded for quota 'volumes'.")


def _show(volume: Record) -> Json:
    shown = dict(volume.fields)
    del shown["holders"], shown["backup_id"]
    return shown | {"metadata": shown["metadata"] | shown.pop("admin_metadata")}


@service.route("POST", "/volumes", 202, body={"volume": _NEW})
def create_volume(request: Request) -> Json:
    wanted = request.body["volume"] | {"id": None}
    if image := wanted.get("imageRef"):
        try:
            glance.show_image(request, image)
        except Refusal:
            message = "Invalid image identifier or unable to access requested image."
            raise Refusal(400, message) from None
    volume = make_volume(request.tenant, request.now, wanted)
    if backup_id := wanted.get("backup_id"):
        begin_restore(find(request.tenant, "backup", backup_id), volume, request.now, "creating")
    else:
        begin(volume, request.now, "creating", {})
    return {"volume": _show(volume)}


@service.route("GET", "/volumes")
@service.route("GET", "/volumes/detail")
def list_volumes(request: Request) -> Json:
    query = dict(request.query)
    try:
        labels = json.loads(query.pop("metadata", ["{}"])[0].replace("'", '"')).items()
    except (ValueError, AttributeError, RecursionError):
        raise Refusal(400, "The metadata filter must be an object.") from None
    shown = map(_show, request.tenant.records.filter(kind="volume"))
    labelled = [it for it in shown if all(it["metadata"].get(key) == to for key, to in labels)]
    return linked("volumes", "/volumes/detail", page(matching(labelled, query), query), query)


@service.route("GET", "/volumes/{}")
def show_volume(request: Request, uuid: str) -> Json:
    return {"volume": _show(find(request.tenant, "volume", uuid))}


@service.route("PUT", "/volumes/{}", body={"volume": _LABELS})
def relabel_volume(request: Request, uuid: str) -> Json:
    volume, wanted = find(request.tenant, "volume", uuid), request.body["volume"]
    labels = {key: wanted[key] for key in ("name", "description") if key in wanted}
    if wanted.get("metadata") is not None:
        labels["metadata"] = wanted["metadata"]
    change_record(volume, labels)
    return {"volume": _show(volume)}


@service.route("POST", "/volumes/{}/metadata", body={"metadata": {str: str}})
def add_metadata(request: Request, uuid: str) -> Json:
    volume = find(request.tenant, "volume", uuid)
    metadata = volume.fields["metadata"] | request.body["metadata"]
    change_record(volume, {"metadata": metadata})
    return {"metadata": metadata}


@service.route("DELETE", "/volumes/{}", 202)
def delete_volume(request: Request, uuid: str) -> None:
    if (volume := find(request.tenant, "volume", uuid)).fields["status"] not in _DELETABLE:
        raise Refusal(
            400,
            f"Invalid volume: Volume status must be {' or '.join(_DELETABLE)} and must not be "
            "migrating, attached, belong to a group, have snapshots, awaiting a transfer, or be "
            "disassociated from snapshots after volume transfer.",
        )
    begin(volume, request.now, "deleting", None)


@service.route("GET", "/limits")
def limits(request: Request) -> Json:
    tenant, sizes = request.tenant, _sizes(request.tenant)
    absolute = {
        "maxTotalVolumes": -1 if tenant.is_permissive else tenant.max_volumes,
        "maxTotalVolumeGigabytes": -1 if tenant.is_permissive else tenant.max_gigabytes,
        "totalVolumesUsed": len(sizes),
        "totalGigabytesUsed": sum(sizes),
    }
    return {"limits": {"rate": [], "absolute": absolute}}
