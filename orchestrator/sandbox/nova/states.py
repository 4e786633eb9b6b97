"""Finds a server, and refuses what its state rules out."""

from ..models import Server
from ..rest import Refusal, Request

_VM_STATES = {
    "BUILD": "building",
    "VERIFY_RESIZE": "resized",
    "SHUTOFF": "stopped",
    "RESIZE": "active",
    "REBUILD": "active",
}


def vm_state(server: Server) -> str:
    return _VM_STATES.get(server.status, server.status.lower())


def find_server(request: Request, uuid: str) -> Server:
    if (server := request.tenant.servers.filter(uuid=uuid).first()) is None:
        raise Refusal(404, f"Instance {uuid} could not be found.")
    return server


def find_unlocked(request: Request, uuid: str) -> Server:
    if (server := find_server(request, uuid)).options.get("locked"):
        raise Refusal(409, f"Instance {uuid} is locked")
    return server


def find_idle(request: Request, uuid: str, verb: str, status: str = "ACTIVE") -> Server:
    server = find_unlocked(request, uuid)
    if server.task or server.status != status:
        is_only_busy = server.status == status
        state = f"task_state {server.task}" if is_only_busy else f"vm_state {vm_state(server)}"
        raise Refusal(409, f"Cannot '{verb}' instance {uuid} while it is in {state}")
    return server
