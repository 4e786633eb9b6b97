"""Attaching volumes to a server that exists."""

import re

from orchestrator.json_bodies import Shape

from ..cinder import attachments
from ..cinder.api import find
from ..models import Server
from ..rest import Json, Refusal, Request
from .api import service
from .states import find_server

_PATH = "/servers/{}/os-volume_attachments"
_ATTACHMENT: Shape = {"volumeAttachment": {"volumeId": str, "device?": (str, None)}}
_DEVICE = "(^/dev/x{0,1}[a-z]{0,1}d{0,1})([a-z]+)[0-9]*$"
_BLOCKING_STATES = {"BUILD": "building", "SUSPENDED": "suspended", "ERROR": "error"}


def _server(request: Request, uuid: str, verb: str = "") -> Server:
    """Find a server. With `verb`, refuse if its state does not allow that action."""
    server = find_server(request, uuid)
    if verb and server.options.get("locked"):
        raise Refusal(409, f"Instance {uuid} is locked")
    vm_state = _BLOCKING_STATES.get(server.status)
    if verb and (vm_state or server.task):
        state = f"vm_state {vm_state}" if vm_state else f"task_state {server.task}"
        raise Refusal(409, f"Cannot '{verb}' instance {uuid} while it is in {state}")
    return server


def _holder(server: Server, volume_id: str) -> Json:
    for holder in attachments.held(server)[server.uuid]:
        if holder["id"] == volume_id:
            return holder
    raise Refusal(404, f"Instance {server.uuid} is not attached to volume {volume_id}")


def _show(holder: Json) -> Json:
    ends = {"volumeId": holder["id"], "serverId": holder["server_id"]}
    return {"id": holder["id"], **ends, "device": holder["device"]}


@service.route("POST", _PATH, body=_ATTACHMENT)
def attach_volume(request: Request, uuid: str) -> Json:
    wanted = request.body["volumeAttachment"]
    if (device := wanted.get("device")) is not None and not re.match(_DEVICE, device):
        fault = f"Value: {device}. '{device}' does not match '{_DEVICE}'"
        raise Refusal(400, f"Invalid input for field/attribute device. {fault}")
    server = _server(request, uuid, "attach_volume")
    volume = find(request.tenant, "volume", wanted["volumeId"])
    return {"volumeAttachment": _show(attachments.take(server, volume, request.now, device))}


@service.route("GET", _PATH)
def list_attachments(request: Request, uuid: str) -> Json:
    server = _server(request, uuid)
    holders = attachments.held(server)[server.uuid]
    return {"volumeAttachments": [_show(it) for it in holders]}


@service.route("GET", _PATH + "/{}")
def show_attachment(request: Request, uuid: str, volume_id: str) -> Json:
    return {"volumeAttachment": _show(_holder(_server(request, uuid), volume_id))}


@service.route("DELETE", _PATH + "/{}", 202)
def detach_volume(request: Request, uuid: str, volume_id: str) -> None:
    _holder(_server(request, uuid), volume_id)
    server = _server(request, uuid, "detach_volume")
    attachments.detach(server, find(request.tenant, "volume", volume_id), request.now)
