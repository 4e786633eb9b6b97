"""The life of a Nova server, whichever type describes it."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError

from ..base import CloudType, Phase, Properties, Quota, Seen, Target
from . import boot

_IDLE = {
    "ACTIVE": Phase.READY,
    "SHUTOFF": Phase.READY,
    "PAUSED": Phase.READY,
    "RESCUE": Phase.READY,
    "SHELVED": Phase.READY,
    "SHELVED_OFFLOADED": Phase.READY,
    "VERIFY_RESIZE": Phase.READY,
    "SUSPENDED": Phase.SUSPENDED,
    "ERROR": Phase.FAILED,
}


class Machine(CloudType, ABC):
    awaits = ("addresses",)
    takes_turns = True

    def __init__(self) -> None:
        self.quota = Quota("compute", boot.room, self._demand)

    @abstractmethod
    def describe(self, server: Json) -> dict[str, Any]:
        """The type's attributes, from Nova's account of the server."""

    def server_properties(self, properties: Properties) -> Properties:
        """The properties as OS::Nova::Server spells them."""
        return properties

    def server_changes(self, changed: Collection[str]) -> Collection[str]:
        return changed

    def create(self, target: Target) -> Seen:
        request = boot.boot_request(self.server_properties(target.properties), target)
        made = target.cloud.compute.post("/servers", request)["server"]
        return Seen(Phase.BUSY, made["id"], "Building")

    def turn(self, target: Target) -> str:
        """Its attachments queue here too, since one may name it without depending on it."""
        return target.id

    def find(self, target: Target) -> list[str]:
        return [server["id"] for server in self._tagged(target, target.token)]

    def observe(self, target: Target) -> Seen | None:
        return self._seen(self._fetch(target), target)

    def survey(self, target: Target) -> dict[str, Seen | None]:
        return {it["id"]: self._seen(it, target) for it in self._tagged(target, target.stack_token)}

    def update(self, target: Target) -> Seen | None:
        server = self._fetch(target)
        seen = self._seen(server, target)
        if server is None or seen is None or seen.phase is not Phase.READY:
            return seen
        wanted, cloud = self.server_properties(target.properties), target.cloud
        changed = self.server_changes(target.changed)
        if "flavor" in changed:
            flavor = cloud.find("flavor", wanted["flavor"])
            if server["status"] == "VERIFY_RESIZE":
                return self._confirm_resize(target)
            if server["flavor"]["original_name"] != flavor["name"]:
                return self._act(target, {"resize": {"flavorRef": flavor["id"]}}, "Resizing")
        if "image" in changed:
            image = cloud.id_of("image", wanted["image"])
            if server["image"]["id"] != image:
                return self._act(target, {"rebuild": {"imageRef": image}}, "Rebuilding")
        path = f"/servers/{target.id}"
        if "name" in changed:
            cloud.compute.put(path, {"server": {"name": boot.server_name(wanted, target)}})
        if "metadata" in changed:
            cloud.compute.put(f"{path}/metadata", {"metadata": boot.server_metadata(wanted)})
        if "tags" in changed:
            cloud.compute.put(f"{path}/tags", {"tags": boot.server_tags(wanted, target)})
        return self.observe(target)

    def delete(self, target: Target) -> Seen | None:
        if target.cloud.compute.delete(f"/servers/{target.id}"):
            return Seen(Phase.BUSY, detail="Deleting")
        return None

    def suspend(self, target: Target) -> Seen | None:
        seen = self.observe(target)
        if seen and seen.phase is Phase.READY:
            return self._act(target, {"suspend": None}, "Suspending")
        return seen

    def resume(self, target: Target) -> Seen | None:
        seen = self.observe(target)
        if seen and seen.phase is Phase.SUSPENDED:
            return self._act(target, {"resume": None}, "Resuming")
        return seen

    def _confirm_resize(self, target: Target) -> Seen:
        try:
            return self._act(target, {"confirmResize": None}, "Confirming the resize")
        except CloudError as error:
            # Nova shows no task while it confirms. Only a refusal tells that it is at it.
            if error.status not in (400, 409):
                raise
            return Seen(Phase.BUSY, detail=f"Confirming the resize: {error}")

    def _demand(self, target: Target) -> dict[str, float]:
        return boot.demand(self.server_properties(target.properties), target.cloud)

    def _seen(self, server: Json | None, target: Target) -> Seen | None:
        if server is None or server["status"] in ("DELETED", "SOFT_DELETED"):
            return None
        status, task = server["status"], server.get("OS-EXT-STS:task_state")
        # Nova keeps the old status while a task runs.
        phase = Phase.BUSY if task else _IDLE.get(status, Phase.BUSY)
        detail = f"{status.capitalize()}: {task}" if task else status.capitalize()
        if phase is Phase.FAILED:
            detail = server.get("fault", {}).get("message") or "The server is in ERROR."
        server = {**server, "tags": [it for it in server["tags"] if not target.is_token(it)]}
        return Seen(phase, server["id"], detail, {**self.describe(server), "show": server})

    @staticmethod
    def _fetch(target: Target) -> Json | None:
        found = target.cloud.compute.get_if_present(f"/servers/{target.id}")
        return found["server"] if found else None

    @staticmethod
    def _tagged(target: Target, tag: str) -> list[Json]:
        servers = target.cloud.compute.list("/servers/detail", "servers", tags=tag)
        # A filter that the cloud ignores returns everything.
        return [server for server in servers if tag in server.get("tags", ())]

    @staticmethod
    def _act(target: Target, action: Json, doing: str) -> Seen:
        target.cloud.compute.post(f"/servers/{target.id}/action", action)
        return Seen(Phase.BUSY, detail=doing)
