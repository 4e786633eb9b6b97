"""Finds a server, and refuses what its state rules out."""

from ..models import Server
from ..queries import by_uuid
from ..rest import Refusal, Request

_VM_STATES = {
    "BUILD": "building",
    "VERIFY_RESIZE": "resized",
    "SHUTOFF": "stopped",
    "RESIZE": "active",
    "REBUILD": "active",
}
_ALLOWED_STATUSES = {
    **dict.fromkeys(("attach_interface", "detach_interface"), ("ACTIVE", "SHUTOFF", "PAUSED")),
    "rebuild": ("ACTIVE", "SHUTOFF", "ERROR"),
    "resize": ("ACTIVE", "SHUTOFF"),
    "stop": ("ACTIVE", "ERROR"),
    "resume": ("SUSPENDED",),
    "start": ("SHUTOFF",),
    "unpause": ("PAUSED",),
    "confirmResize": ("VERIFY_RESIZE",),
}
"""The statuses in which a server accepts each action. Any other action needs ACTIVE."""


def vm_state(server: Server) -> str:
    return _VM_STATES.get(server.status, server.status.lower())


def find_server(request: Request, uuid: str) -> Server:
    if (server := by_uuid(Server, request.tenant, uuid)) is None:
        raise Refusal(404, f"Instance {uuid} could not be found.")
    return server


def find_unlocked(request: Request, uuid: str) -> Server:
    if (server := find_server(request, uuid)).options.get("locked"):
        raise Refusal(409, f"Instance {uuid} is locked")
    return server


def find_idle(request: Request, uuid: str, verb: str) -> Server:
    server, statuses = find_unlocked(request, uuid), _ALLOWED_STATUSES.get(verb, ("ACTIVE",))
    if server.task or server.status not in statuses:
        is_only_busy = server.status in statuses
        state = f"task_state {server.task}" if is_only_busy else f"vm_state {vm_state(server)}"
        raise Refusal(409, f"Cannot '{verb}' instance {uuid} while it is in {state}")
    return server


def find_built(request: Request, uuid: str, verb: str) -> Server:
    """Find a server for a change to Nova's database only, which is allowed during any task."""
    server = find_server(request, uuid)
    if vm_state(server) not in ("active", "stopped", "suspended", "paused"):
        state = f"vm_state {vm_state(server)}"
        raise Refusal(409, f"Cannot '{verb}' instance {uuid} while it is in {state}")
    return server
