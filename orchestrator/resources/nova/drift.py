"""Detects a server's drift, and restarts a server that was halted outside Hearth."""

from collections.abc import Callable
from datetime import timedelta

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError

from ..base import Phase, Seen, Target
from ..differences import RUNNING, Difference, broken

FLAVOR = "flavor"
_HALTED = {
    "SHUTOFF": ("stopped", "os-start"),
    "PAUSED": ("paused", "unpause"),
    "SUSPENDED": ("suspended", "resume"),
    "RESCUE": ("in rescue mode", "unrescue"),
    "SHELVED": ("shelved", "unshelve"),
    "SHELVED_OFFLOADED": ("shelved", "unshelve"),
}
"""For each status: a word that describes it, and the action that starts the server again."""
_START_ASKED = "start_asked"
_TIME_TO_START = timedelta(seconds=30)
"""How long a start request may take to show, at least as a task."""


def differences(
    server: Json, target: Target, flavor: str, name_of: Callable[[str], str | None]
) -> list[Difference]:
    """The server's drift in status and flavor. `name_of` gives None for a withdrawn flavor."""
    expected = "SUSPENDED" if target.suspended else "ACTIVE"
    status = "ACTIVE" if server["status"] == "VERIFY_RESIZE" else server["status"]
    if status == "ERROR":
        return [broken(status, server.get("fault", {}).get("message", ""), "ACTIVE")]
    found = []
    if status != expected:
        word = _HALTED[status][0] if status in _HALTED else RUNNING
        found.append(Difference("status", expected, status, word))
    actual = server["flavor"]["original_name"]
    if actual != flavor and name_of(flavor) not in (actual, None):
        found.append(Difference(FLAVOR, flavor, actual, "resized"))
    return found


def start(server: Json, target: Target) -> Seen | None:
    """Start a halted server.

    None if it is not halted. Nova reports no error for a failed start, so this fails if the server
    is still halted after `_TIME_TO_START`.
    """
    if server["status"] not in _HALTED:
        return None
    word, action = _HALTED[server["status"]]
    asked = target.attributes.get(_START_ASKED, 0)
    if asked < target.started_at.timestamp():
        target.cloud.compute.post(f"/servers/{target.id}/action", {action: None})
        asked = target.now.timestamp()
    elif asked < (target.now - _TIME_TO_START).timestamp():
        raise CloudError(f"It is still {word}. 'openstack server event list' may say why.")
    return Seen(Phase.BUSY, detail="Starting", attributes={_START_ASKED: asked})
