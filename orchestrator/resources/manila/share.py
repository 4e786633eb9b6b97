from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError

from ..base import Phase, Seen, Target
from ..rest import AsyncRestType
from ..schema import Boolean, Integer, List, Map, String
from ..text_maps import TextMap, as_text
from .base import DESCRIPTION, NAME, ManilaType

_RULE = {
    "access_type": String(required=True, choices=("ip", "user", "cert", "cephx")),
    "access_to": String("An address, a user or a certificate's name.", required=True),
    "access_level": String("rw if left out.", choices=("ro", "rw"), implied="rw"),
}
_ALLOWED_IN = "rules_allowed_in"
"""The attribute that tells which action last added access rules."""
_EXTENDED_IN = "extended_in"


class _Protocol(String):
    def canonical(self, value: Any) -> Any:
        return value.upper()


class Share(ManilaType, AsyncRestType):
    """A file system that servers mount over the network."""

    name = "OS::Manila::Share"
    path = "/shares"
    envelope = holds_data = "share"
    is_listed_in_full = False
    states = {
        "available": Phase.READY,
        **dict.fromkeys(("creating", "creating_from_snapshot", "deleting"), Phase.BUSY),
        **dict.fromkeys(("error", "error_deleting", "manage_error"), Phase.FAILED),
        **dict.fromkeys(("extending", "shrinking", "reverting", "migrating"), Phase.BUSY),
        "extending_error": Phase.FAILED,
        "deleted": None,
    }
    properties = {
        "name": NAME,
        "description": DESCRIPTION,
        "share_protocol": _Protocol(
            "How it is mounted.",
            required=True,
            choices=("NFS", "CIFS", "GlusterFS", "HDFS", "CEPHFS"),
        ),
        "size": Integer(
            "In GiB. It can grow.", required=True, in_place=True, only_grows=True, shown_as=["size"]
        ),
        "snapshot": String("The snapshot to make it from.", refers_to="share_snapshot"),
        "share_network": String("Its share network's name or id.", refers_to="share_network"),
        "share_type": String(
            "Its type's name or id.", refers_to="share_type", shown_as=["share_type"]
        ),
        "is_public": Boolean("Whether all projects can see it.", default=False, in_place=True),
        "metadata": TextMap("Keys and values of your own.", in_place=True),
        "access_rules": List(
            "Who may mount it.",
            of=Map(fields=_RULE),
            default=[],
            in_place=True,
            is_set=True,
            after_create=True,
        ),
    }
    attributes = {
        "export_locations": "The paths by which to mount it.",
        "availability_zone": "Its zone.",
        "host": "Its host, for an administrator.",
        "share_server_id": "The id of the server that exports it, for an administrator.",
        "created_at": "When it was created.",
        "status": "Its status.",
        "project_id": "Its project's id.",
    }
    renamed = {"share_protocol": "share_proto", "share_type": "share_type"}
    unsent = ("access_rules", "metadata")
    example = """
        it:
          type: OS::Manila::Share
          properties:
            share_protocol: NFS
            size: 1
            access_rules: [{access_type: ip, access_to: 192.0.2.0/24}]
    """
    example_change = {
        "name": "uploads",
        "size": 2,
        "access_rules": [{"access_type": "ip", "access_to": "192.0.2.0/24", "access_level": "ro"}],
    }

    def fields_to_create(self, target: Target) -> Json:
        metadata = as_text(target.properties.get("metadata"))
        return super().fields_to_create(target) | {"metadata": metadata}

    def fields_to_update(self, target: Target) -> Json:
        fields = super().fields_to_update(target)
        fields.pop("size", None)
        return {key if key == "is_public" else f"display_{key}": it for key, it in fields.items()}

    def get(self, target: Target) -> Json | None:
        if (shown := super().get(target)) is None or self.phase(shown) is not Phase.READY:
            return shown
        exports = self.api(target).get(f"{self.object_path(target)}/export_locations")
        return shown | {
            # Drivers add keys that start with two underscores, which a member cannot change.
            "metadata": {key: it for key, it in shown["metadata"].items() if key[:2] != "__"},
            "export_locations": [it["path"] for it in exports["export_locations"]],
            "access_rules": [_as_written(it) for it in self._rules(target)],
        }

    def phase(self, shown: Json) -> Phase | None:
        phase = super().phase(shown)
        return Phase.BUSY if phase is Phase.READY and _is_syncing(shown) else phase

    def describe(self, shown: Json, phase: Phase) -> str:
        return "Applying its access rules" if _is_syncing(shown) else super().describe(shown, phase)

    def update(self, target: Target) -> Seen | None:
        if (seen := self.observe(target)) is None or seen.phase is not Phase.READY:
            return seen
        size = (seen.properties or {})["size"]
        if "size" in target.changed and size < target.properties["size"]:
            return self._extend(target)
        if "access_rules" in target.changed and (step := self._change_access(target)):
            return step
        if "metadata" in target.changed:
            metadata = {"metadata": as_text(target.properties.get("metadata"))}
            self.api(target).put(f"{self.object_path(target)}/metadata", metadata)
        return super().update(target)

    def _extend(self, target: Target) -> Seen:
        size, now = target.properties["size"], str(target.started_at)
        if target.attributes.get(_EXTENDED_IN) == now:  # it is available again, and no larger
            raise CloudError(f"Manila could not extend it to {size} GiB.")
        self.api(target).post(f"{self.object_path(target)}/action", {"extend": {"new_size": size}})
        return Seen(Phase.BUSY, detail="Extending", attributes={_EXTENDED_IN: now})

    def _rules(self, target: Target) -> list[Json]:
        return list(self.api(target).get("/share-access-rules", share_id=target.id)["access_list"])

    def _change_access(self, target: Target) -> Seen | None:
        """Take the next step, if any. A rule must be gone before its client gets another."""
        wanted = [_as_written(it) for it in target.properties["access_rules"]]
        actual, now = self._rules(target), str(target.started_at)
        failed = [it for it in actual if it["state"] == "error"]
        if failed and target.attributes.get(_ALLOWED_IN) == now:
            raise CloudError(f"Manila could not apply the rule for {failed[0]['access_to']}.")
        path, api = f"{self.object_path(target)}/action", self.api(target)
        if surplus := [it for it in actual if it in failed or _as_written(it) not in wanted]:
            for rule in surplus:
                api.post(path, {"deny_access": {"access_id": rule["id"]}})
            return Seen(Phase.BUSY, detail="Removing access rules")
        present = list(map(_as_written, actual))
        if missing := [it for n, it in enumerate(wanted) if it not in present + wanted[:n]]:
            for rule in missing:
                api.post(path, {"allow_access": rule})
            return Seen(Phase.BUSY, detail="Adding access rules", attributes={_ALLOWED_IN: now})
        return None


def _is_syncing(shown: Json) -> bool:
    return shown.get("access_rules_status") == "syncing"


def _as_written(rule: Json) -> Json:
    return {name: rule.get(name) or spec.implied for name, spec in _RULE.items()}
