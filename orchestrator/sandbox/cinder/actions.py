"""Cinder's volume actions."""

from orchestrator.json_bodies import Shape

from ..models import Record
from ..rest import Refusal, Request, change_record
from .api import find, service
from .types import find_type
from .volumes import begin, check_room, of_type

_ACTIONS: Shape = {
    "os-extend?": {"new_size": int},
    "os-retype?": {"new_type": str},
    "os-update_readonly_flag?": {"readonly": bool},
}


def _require(volume: Record, verb: str, *statuses: str) -> None:
    if (status := volume.fields["status"]) not in statuses:
        rule = f"status must be {' or '.join(statuses)} to {verb}, but current status is: {status}"
        raise Refusal(400, f"Invalid volume: Volume {volume.uuid} {rule}.")


@service.route("POST", "/volumes/{}/action", 202, body=_ACTIONS)
def act(request: Request, uuid: str) -> None:
    volume = find(request.tenant, "volume", uuid)
    if len(request.body) != 1:
        raise Refusal(400, "The body must name exactly one action.")
    ((verb, arguments),) = request.body.items()
    if verb == "os-extend":
        _extend(request, volume, arguments["new_size"])
    elif verb == "os-retype":
        _require(volume, "retype", "available", "in-use")
        new = of_type(find_type(request.tenant, arguments["new_type"]))
        if new["volume_type"] == volume.fields["volume_type"]:
            raise Refusal(400, "Invalid volume: The requested type has to be a different one.")
        begin(volume, request.now, "retyping", new)
    elif verb == "os-update_readonly_flag":
        _require(volume, "update readonly flag", "available")
        change_record(volume, {"admin_metadata": {"readonly": str(arguments["readonly"])}})
    else:
        raise Refusal(400, f"There is no such action: {verb}")


def _extend(request: Request, volume: Record, size: int) -> None:
    _require(volume, "extend", "available", "in-use")
    if size <= (present := volume.fields["size"]):
        rule = "New size for extend must be greater than current size."
        figures = f"(current: {present}, extended: {size})"
        raise Refusal(400, f"Invalid input received: {rule} {figures}.")
    check_room(request.tenant, gigabytes=size - present)
    begin(volume, request.now, "extending", {"size": size})
