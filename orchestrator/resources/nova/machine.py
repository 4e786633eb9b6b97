"""The lifecycle of a Nova server, shared by OS::Nova::Server and AWS::EC2::Instance."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from typing import Any

from orchestrator.cloud.client import LAG, Cloud, Json
from orchestrator.cloud.errors import CloudError, Conflict, NotFound, NotYet, TemporaryError
from orchestrator.cloud.listings import Listable
from orchestrator.language.values import is_known, reveal, secret

from ..base import Claim, CloudType, Find, Footprint, Phase, Properties, Seen, Target, adding
from ..contract.protocols import (
    DeletesBeforeReplace,
    DeletesLeftovers,
    DeletesOthers,
    FreesPartOfQuota,
    HandsOver,
    ListsObjects,
    Locks,
    ObservesInBatch,
    Prepares,
    Restamps,
    SharesListings,
    Suspendable,
    ThrottledByQuota,
    UsesQuota,
)
from ..differences import STATUS, unread
from ..drift import MOST_READ_ALONE
from ..neutron.base import PORTS_OF_DEVICES, among, list_ports
from ..neutron.values import SUBNET_DETAILS
from . import boot, disks, drift
from .guest import GUEST_KEY
from .nics import is_exclusive
from .wiring import BOOTED_WITH, Wiring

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
    "SOFT_DELETED": Phase.READY,
}
_INTERRUPTING = frozenset(["flavor", "image", "networks", "user_data"])
_SOFT_DELETED = "SOFT_DELETED"
"""A server that Nova keeps for a while after its delete.

It still holds ports, volumes and quota.
"""
_GONE = ("DELETED", _SOFT_DELETED)
_DELETE_ASKED = "delete_asked"
_USER_DATA_DIGEST = "user_data_digest"
_USER_DATA_IGNORED = "user_data_ignored"
_REBUILD_SHOWS_BY = "rebuild_shows_by"
_RESIZE_ASKED = "resize_asked"
SERVERS = Listable(
    "compute",
    "/servers/detail",
    "servers",
    has_changes_since=True,
    is_busy=lambda server: _state(server).phase is Phase.BUSY,
)


class Machine(
    CloudType,
    DeletesBeforeReplace,
    DeletesLeftovers,
    DeletesOthers,
    FreesPartOfQuota,
    HandsOver,
    ListsObjects,
    Locks,
    ObservesInBatch,
    Prepares,
    Restamps,
    SharesListings,
    Suspendable,
    ThrottledByQuota,
    UsesQuota,
):
    awaits = ("addresses",)
    holds_data = "server"
    is_server = True
    findable_as = "server"
    reflects = {"port": ("fixed_ips",), "network": ("name",), "subnet": SUBNET_DETAILS}
    service_name = "Nova"
    quota_service = "compute"

    @abstractmethod
    def describe(self, servers: list[Json], cloud: Cloud) -> list[dict[str, Any]]:
        """The type's attributes for each of these servers, as Nova returned them."""

    def server_properties(self, properties: Properties) -> Properties:
        """The properties as OS::Nova::Server spells them."""
        return properties

    def own_properties(self, server: Properties, target: Target) -> Properties:
        """The inverse of `server_properties`, for what a drift scan has read."""
        return server

    def server_changes(self, changed: Collection[str]) -> Collection[str]:
        return changed

    def known_as(self, attributes: Mapping[str, Any]) -> Collection[str]:
        shown = attributes.get("show") or {}
        networks = (shown.get("addresses") or {}).values()
        addresses = (it["addr"] for network in networks for it in network)
        return {shown.get("id", ""), shown.get("name", ""), *addresses} - {""}

    def is_interrupted_by(self, changed: Collection[str]) -> bool:
        return not _INTERRUPTING.isdisjoint(self.server_changes(changed))

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        # Nova does not detach the volume that a server booted from.
        return disks.share_a_volume(self.server_properties(old), self.server_properties(new))

    def claims(self, properties: Properties) -> Iterable[Claim]:
        server = self.server_properties(properties)
        for nic in server.get("networks", ()):
            yield Claim("port", (nic.get("port"),), is_released=True)
            yield Claim("address", (nic.get("network"), nic.get("fixed_ip")), is_released=True)
        for volume in disks.volumes(server):
            yield Claim("volume", (volume,), may_be_shared=True)

    def is_irreplaceable(self, properties: Properties) -> bool:
        return disks.takes_a_volume_along(self.server_properties(properties))

    def deleted_with_it(self, properties: Properties) -> list[str]:
        return disks.deleted_with_it(self.server_properties(properties))

    def footprint(self, properties: Properties, find: Find) -> Footprint:
        known = {name: value for name, value in properties.items() if is_known(value)}
        return {
            **boot.footprint(self.server_properties(known), find),
            **disks.footprint(properties),
        }

    def footprint_freed(self, properties: Properties, find: Find) -> Footprint:
        own = boot.footprint(self.server_properties(properties), find)
        return {**own, **disks.footprint(properties, only_if_deleted_with_it=True)}

    def prepare(self, target: Target) -> Mapping[str, Any]:
        wanted = self.server_properties(target.properties)
        known = {BOOTED_WITH: wanted.get("networks", []), _USER_DATA_DIGEST: _digest(wanted)}
        if wanted.get("user_data_format") == "SOFTWARE_CONFIG":
            known[GUEST_KEY] = secret(target.random.randbytes(24).hex())
        return known

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        return adding(super().adopt(target, data), **self.prepare(target))

    def restamp(self, target: Target) -> None:
        self._wiring(target).restamp()
        tags = boot.server_tags(target.attributes["show"], target)
        target.cloud.compute.put(f"/servers/{target.id}/tags", {"tags": tags})

    def create(self, target: Target) -> Seen:
        try:
            server_id = boot.boot(self.server_properties(target.properties), target)
        except CloudError as error:
            if not isinstance(error, TemporaryError):  # the old server may need its address back
                with suppress(CloudError):
                    self.delete_leftovers(target)
            raise
        return Seen(Phase.BUSY, server_id, "Building")

    def delete_leftovers(self, target: Target) -> None:
        self._wiring(target).delete_leftovers()

    def lock_id(self, target: Target) -> str:
        """Lock on the server's id, as its attachments do.

        One may name it without depending on it.
        """
        return target.id

    def find(self, target: Target) -> list[str]:
        return [server["id"] for server in self._tagged(target, target.token)]

    def observe(self, target: Target) -> Seen | None:
        if (server := self._fetch_even_if_deleted(target)) is None:
            return None
        if server["status"] not in _GONE:
            return self._seen([server], target)[server["id"]]
        return _state(server) if target.action == "DELETE" else None

    def observe_all(self, target: Target) -> Mapping[str, Seen | None]:
        servers = self._tagged(target, target.stack_token)
        return self._seen([it for it in servers if it["status"] not in _GONE], target)

    def list_objects(self, targets: Sequence[Target]) -> Mapping[str, Json]:
        first, ids = targets[0], {it.id for it in targets}
        servers = self._tagged(first, first.stack_token)
        listed = {it["id"] for it in servers}
        # Their tags may have been removed. The project's full listing may be very long.
        if (
            len(others := [it for it in targets if not (it.is_missing or it.id in listed)])
            > MOST_READ_ALONE
        ):
            servers = list(first.cloud.compute.list("/servers/detail", "servers"))
        else:
            servers += filter(None, map(self._fetch, others))
        found = {it["id"]: it for it in servers if it["status"] not in _GONE}
        present = ids & found.keys()
        with suppress(CloudError):  # a lost server must be noticed while Neutron is down, too
            ports = defaultdict(list)
            for port in list_ports(first, **among("device_id", present)) if present else ():
                ports[port["device_id"]].append(port)
            found = {key: it | {drift.PORTS: ports[key]} for key, it in found.items()}
        return found

    def listed_as(self, physical_id: str) -> Sequence[tuple[Listable, str]]:
        return (SERVERS, physical_id), (PORTS_OF_DEVICES, physical_id)

    def read_listed(self, listed: Json, target: Target) -> Seen:
        wanted = self.server_properties(target.properties)
        properties = self.own_properties(drift.properties_in(listed, wanted, target), target)
        differences = drift.differences(listed, wanted, target)
        if drift.PORTS not in listed:
            differences += map(unread, self.expected_properties(target).keys() - properties.keys())
        return replace(_state(listed), properties=properties, differences=differences)

    def update(self, target: Target) -> Seen | None:
        server = self._fetch(target)
        is_idle = server and _state(server).phase is not Phase.BUSY
        if (
            server
            and is_idle
            and STATUS in target.drifted
            and (step := drift.start(server, target))
        ):
            return step
        if server is None or _state(server).phase is not Phase.READY:
            return _state(server) if server else None
        wanted, cloud = self.server_properties(target.properties), target.cloud
        changed, wiring = self.server_changes(target.changed), self._wiring(target)
        changed = {*changed, *target.drifted}  # a former release stored EC2's drift in Nova's words
        is_resizing = "flavor" in changed or target.attributes.get(_RESIZE_ASKED) == str(
            target.started_at
        )
        if is_resizing and server["status"] == "VERIFY_RESIZE":
            return self._confirm_resize(target)
        if "flavor" in changed:
            flavor = cloud.find("flavor", wanted["flavor"])
            # A flavor that a stack replaces keeps its name.
            present = server["flavor"] | {"name": server["flavor"]["original_name"]}
            if any(present[it] != flavor[it] for it in ("name", "vcpus", "ram", "disk")):
                return self._resize(target, flavor["id"])
        if "networks" in changed and (step := wiring.converge(wiring.wanted())):
            return step
        if "security_groups" in changed:
            drift.set_security_groups(wanted, target)
        renews_data = "user_data" in changed and _renews_data(wanted, target)
        if step := self._rebuild(server, wanted, target, renews_data=renews_data):
            return step
        path = f"/servers/{target.id}"
        if "name" in changed:
            cloud.compute.put(path, {"server": {"name": boot.server_name(wanted, target)}})
        if "metadata" in changed:
            cloud.compute.put(f"{path}/metadata", {"metadata": boot.server_metadata(wanted)})
        if "tags" in changed:
            cloud.compute.put(f"{path}/tags", {"tags": boot.server_tags(wanted, target)})
        was_rebuilt = renews_data or "image" in changed  # a rebuild sets the password too
        if "admin_pass" in changed and wanted.get("admin_pass") and not was_rebuilt:
            password = {"changePassword": {"adminPass": wanted["admin_pass"]}}
            cloud.compute.post(f"{path}/action", password)
        noted = {_USER_DATA_IGNORED: not renews_data} if "user_data" in changed else {}
        return adding(self.observe(target), **noted)

    def release(self, target: Target) -> Seen | None:
        """Give up the ports and addresses that the template names, for the replacement to take."""
        wiring = self._wiring(target)
        shared = [entry for entry in wiring.entries if not is_exclusive(entry)]
        if shared == wiring.entries:
            return Seen()
        if (server := self._fetch_even_if_deleted(target)) is None:
            wiring.delete_leftovers()
            return None
        if server["status"] == _SOFT_DELETED:
            self._force_delete(target)
            raise NotYet("Deleting")
        if (state := _state(server)).phase is Phase.BUSY:
            raise NotYet(state.detail)
        try:
            return wiring.converge(shared) or Seen()
        except Conflict:
            if server["status"] != "ERROR":
                raise
        self.delete(target)  # only a delete frees the ports of a server in ERROR
        raise NotYet("Deleting")

    def restore(self, target: Target) -> Seen | None:
        wiring = self._wiring(target)
        if not any(is_exclusive(it) or it.get("floating_ip") for it in wiring.entries):
            return Seen()
        return wiring.converge(wiring.entries) or self.observe(target)

    def delete(self, target: Target) -> Seen | None:
        # Most servers are gone after the first request, so read the status only before a repeat.
        server = self._fetch_even_if_deleted(target) if _DELETE_ASKED in target.attributes else None
        if server and server["status"] == _SOFT_DELETED:
            self._force_delete(target)
        elif not target.cloud.compute.delete(f"/servers/{target.id}"):
            return None
        return Seen(Phase.BUSY, detail="Deleting", attributes={_DELETE_ASKED: True})

    @staticmethod
    def _force_delete(target: Target) -> None:
        with suppress(NotFound):
            target.cloud.compute.post(f"/servers/{target.id}/action", {"forceDelete": None})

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

    def _resize(self, target: Target, flavor_id: str) -> Seen:
        """Request a resize.

        Being asked twice is an error: with no free host, Nova accepts the request and leaves the
        server unchanged.
        """
        if target.attributes.get(_RESIZE_ASKED) == (asked := str(target.started_at)):
            raise CloudError("Resizing had no effect. 'openstack server event list' may say why.")
        seen = self._act(target, {"resize": {"flavorRef": flavor_id}}, "Resizing")
        return replace(seen, attributes={_RESIZE_ASKED: asked})

    def _confirm_resize(self, target: Target) -> Seen:
        try:
            return self._act(target, {"confirmResize": None}, "Confirming the resize")
        except CloudError as error:
            # Nova shows no task while it confirms, so a refusal is the only sign of that.
            if error.status not in (400, 409):
                raise
            return Seen(Phase.BUSY, detail=f"Confirming the resize: {error}")

    def quota_left(self, cloud: Cloud) -> Mapping[str, float]:
        return boot.room(cloud)

    def quota_needed(self, target: Target) -> dict[str, float]:
        return boot.demand(self.server_properties(target.properties), target.cloud)

    def _wiring(self, target: Target) -> Wiring:
        return Wiring(self.server_properties(target.properties), target)

    def _rebuild(
        self, server: Json, wanted: Properties, target: Target, *, renews_data: bool
    ) -> Seen | None:
        if target.now.timestamp() < target.attributes.get(_REBUILD_SHOWS_BY, 0):
            return Seen(Phase.BUSY, detail="Rebuilding")  # the read may be from before the request
        digest = _digest(wanted)  # Nova shows user data only to administrators
        renews_data = renews_data and reveal(digest) != target.attributes.get(_USER_DATA_DIGEST)
        renews_image = "image" in target.changed and (
            (server["image"] or {}).get("id") != target.cloud.id_of("image", wanted["image"])
        )
        if not (renews_data or renews_image):
            return None
        kept = {"name", "metadata"}.intersection(self.server_changes(target.kept))
        wanted = wanted | {name: server[name] for name in kept}  # a rebuild sets these too
        boot.rebuild(wanted, target, with_user_data=renews_data)
        attributes = {_USER_DATA_DIGEST: digest, _USER_DATA_IGNORED: False} if renews_data else {}
        attributes[_REBUILD_SHOWS_BY] = (target.now + LAG).timestamp()
        return Seen(Phase.BUSY, detail="Rebuilding", attributes=attributes)

    def _seen(self, servers: list[Json], target: Target) -> dict[str, Seen]:
        seen = {server["id"]: _state(server) for server in servers}
        idle = [_shown(it) for it in servers if seen[it["id"]].phase is not Phase.BUSY]
        for server, attributes in zip(idle, self.describe(idle, target.cloud), strict=True):
            attributes["show"] = server
            seen[server["id"]] = replace(seen[server["id"]], attributes=attributes)
        return seen

    def _fetch(self, target: Target) -> Json | None:
        server = self._fetch_even_if_deleted(target)
        return server if server and server["status"] not in _GONE else None

    @staticmethod
    def _fetch_even_if_deleted(target: Target) -> Json | None:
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


def _state(server: Json) -> Seen:
    status, task = server["status"], server.get("OS-EXT-STS:task_state")
    # Nova keeps the old status while a task runs.
    phase = Phase.BUSY if task else _IDLE.get(status, Phase.BUSY)
    detail = f"{status.capitalize()}: {task}" if task else status.capitalize()
    if phase is Phase.FAILED:
        detail = server.get("fault", {}).get("message") or "The server is in ERROR."
    return Seen(phase, server["id"], detail)


def _shown(server: Json) -> Json:
    """The `show` attribute.

    It omits our tokens, and the user data, whose base64 would hide a secret from masking.
    """
    shown = {key: value for key, value in server.items() if key != "OS-EXT-SRV-ATTR:user_data"}
    return shown | {"tags": [it for it in server["tags"] if not Target.is_token(it)]}


def _renews_data(wanted: Properties, target: Target) -> bool:
    """Whether changed user data needs a rebuild.

    Under REPLACE it changes in place only in a rollback, which rebuilds unless the original change
    was ignored.
    """
    if (policy := wanted["user_data_update_policy"]) == "REPLACE":
        return not target.attributes.get(_USER_DATA_IGNORED)
    return bool(policy == "REBUILD")


def _digest(wanted: Properties) -> Any:
    text = wanted.get("user_data")
    return secret(sha256(text.encode()).hexdigest()) if text else ""
