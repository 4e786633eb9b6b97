"""What others may have done to a server, and how to set it running again."""

from collections.abc import Callable
from datetime import timedelta

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError

from ..base import Phase, Seen, Target
from ..differences import Difference, broken

FLAVOR = "flavor"
_HALTED = {
    "SHUTOFF": ("stopped", "os-start"),
    "PAUSED": ("paused", "unpause"),
    "SUSPENDED": ("suspended", "resume"),
    "RESCUE": ("in rescue mode", "unrescue"),
    "SHELVED": ("shelved", "unshelve"),
    "SHELVED_OFFLOADED": ("shelved", "unshelve"),
}
"""By status: the word for it, and the action that ends it."""
_START_ASKED = "start_asked"
_TIME_TO_START = timedelta(seconds=30)
"""For a start to show at all, if only as a task."""


def differences(
    server: Json, target: Target, flavor: str, name_of: Callable[[str], str | None]
) -> list[Difference]:
    """`name_of` gives None for a flavor that the cloud no longer offers."""
    expected = "SUSPENDED" if target.suspended else "ACTIVE"
    status = "ACTIVE" if server["status"] == "VERIFY_RESIZE" else server["status"]
    if status == "ERROR":
        return [broken(status, server.get("fault", {}).get("message", ""), expected)]
    found = []
    if status != expected:
        word = _HALTED[status][0] if status in _HALTED else "running"
        found.append(Difference("status", expected, status, word))
    actual = server["flavor"]["original_name"]
    if actual != flavor and name_of(flavor) not in (actual, None):
        found.append(Difference(FLAVOR, flavor, actual, "resized"))
    return found


def start(server: Json, target: Target) -> Seen | None:
    """None if it runs. When a start fails, Nova just leaves the server as it was."""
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
