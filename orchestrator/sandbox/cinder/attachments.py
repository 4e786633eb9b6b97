"""What Nova asks of Cinder.

A volume's `holders` are Nova's record, from the request to attach until the detach ends. Its
`attachments` are Cinder's, and show only once the attach has ended.
"""

from collections import defaultdict
from datetime import datetime
from itertools import count
from string import ascii_lowercase

from ..models import Record, Server
from ..rest import Json, Refusal
from .types import DEFAULT_TYPE
from .volumes import begin


def held(*servers: Server) -> defaultdict[str, list[Json]]:
    """The volumes that each of a tenant's servers holds, as `id`, `server_id`, `device` and
    `delete_on_termination`.
    """
    found = defaultdict(list)
    ids = [it for server in servers for it in server.volume_ids]
    for volume in Record.objects.filter(tenant=servers[0].tenant_id, uuid__in=ids) if ids else ():
        for holder in volume.fields["holders"]:
            found[holder["server_id"]].append(holder)
    return found


def take(
    server: Server,
    volume: Record,
    now: datetime,
    device: str | None = None,
    *,
    delete_on_termination: bool = False,
) -> Json:
    """Start attaching a volume. If `device` is absent or taken, use the first free one from vdb."""
    _check_free(volume, server)
    in_use = {it["device"] for it in held(server)[server.uuid]}
    if not device or device in in_use:
        device = next(it for it in map(_device, count(1)) if it not in in_use)
    holder = {
        "id": volume.uuid,
        "server_id": server.uuid,
        "device": device,
        "delete_on_termination": delete_on_termination,
    }
    volume.fields["holders"].append(holder)
    server.volume_ids = sorted({*server.volume_ids, volume.uuid})
    server.save(update_fields=["volume_ids"])
    begin(volume, now, "attaching", _held_by(volume.fields["holders"]))
    return holder


def detach(server: Server, volume: Record, now: datetime) -> None:
    if volume.fields["status"] != "in-use":
        rule = "Volume status must be 'in-use' and attach_status must be 'attached' to detach."
        raise Refusal(400, f"Invalid volume: Unable to detach volume. {rule}")
    begin(volume, now, "detaching", _without(volume, server))


def release_volumes(server: Server) -> None:
    """Detach a deleted server's volumes, and delete those with `delete_on_termination`."""
    for holder in held(server)[server.uuid]:
        volume = server.tenant.records.get(uuid=holder["id"])
        volume.fields |= (volume.outcome or {}) if volume.due_at else {}
        volume.fields, volume.due_at = volume.fields | _without(volume, server), None
        if holder["delete_on_termination"] and not volume.fields["holders"]:
            volume.delete()
        else:
            volume.save()


def _check_free(volume: Record, server: Server) -> None:
    fields = volume.fields
    servers = [it["server_id"] for it in fields["holders"]]
    if servers and (server.uuid in servers or not _is_shared(volume)):
        fact = f"volume {volume.uuid} is already attached to instances: {', '.join(servers)}"
        raise Refusal(400, f"Invalid volume: {fact}")
    if fields["status"] not in ("available", "in-use"):
        rule = f"status must be available to reserve, but the current status is {fields['status']}"
        raise Refusal(400, f"Invalid volume: Volume {volume.uuid} {rule}.")


def _is_shared(volume: Record) -> bool:
    if not volume.fields["multiattach"] and (name := volume.fields["volume_type"]) != DEFAULT_TYPE:
        volume.fields["multiattach"] = volume.tenant.assume(f"multiattach for the type '{name}'")
    return bool(volume.fields["multiattach"])


def _device(index: int) -> str:
    rounds, letter = divmod(index, len(ascii_lowercase))
    return (_device(rounds - 1) if rounds else "/dev/vd") + ascii_lowercase[letter]


def _without(volume: Record, server: Server) -> Json:
    return _held_by([it for it in volume.fields["holders"] if it["server_id"] != server.uuid])


def _held_by(holders: list[Json]) -> Json:
    attachments = [
        {
            "id": it["id"],
            "volume_id": it["id"],
            "server_id": it["server_id"],
            "device": it["device"],
        }
        for it in holders
    ]
    status = "in-use" if holders else "available"
    return {"status": status, "holders": holders, "attachments": attachments}
