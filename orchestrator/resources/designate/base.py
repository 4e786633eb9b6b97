"""What a zone and a record set share. Each bears the token in its description."""

from abc import abstractmethod
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError, NotFound, NotYet

from .. import deleting
from ..base import CloudType, Phase, Seen, Target
from ..schema import Integer, String

LONGEST_DESCRIPTION = 160
COMMON = {
    "ttl": Integer("Seconds for which it may be cached.", min=1, max=2**31 - 1, in_place=True),
    "description": String("Its description; Hearth's token is appended.", in_place=True),
}
_PHASES = {"PENDING": Phase.BUSY, "ERROR": Phase.FAILED}


class DesignateType(CloudType):
    @abstractmethod
    def collection(self, target: Target) -> str:
        """The collection's path. Raises `NotFound` if its zone is gone."""

    @abstractmethod
    def fixed(self, target: Target) -> Json:
        """The fields that only a create can set."""

    @abstractmethod
    def mutable(self, target: Target) -> Json: ...

    @abstractmethod
    def send(self, target: Target, path: str, changes: Json) -> Any: ...

    def create(self, target: Target) -> Seen:
        whole = self.fixed(target) | self._wanted(target)
        fields = {key: it for key, it in whole.items() if it is not None}
        return self._seen(target.cloud.dns.post(self.collection(target), fields))

    def find(self, target: Target) -> list[str]:
        try:
            path = self.collection(target)
            found = target.cloud.dns.get(path, description=f"*{target.token}")
        except NotFound:
            return []
        listed = found[path.rpartition("/")[2]]
        return [it["id"] for it in listed if (it["description"] or "").endswith(target.token)]

    def observe(self, target: Target) -> Seen | None:
        return self._seen(shown) if (shown := self._get(target)) else None

    def update(self, target: Target) -> Seen | None:
        if (shown := self._get(target)) is None:
            return None
        changed = {"masters" if it == "primaries" else it for it in target.changed}
        changes = {
            key: it
            for key, it in self._wanted(target).items()
            if key in changed and _unordered(it) != _unordered(shown[key])
        }
        if changes and shown["status"] != "PENDING":
            shown = self.send(target, self._path(target), changes)
        return self._seen(shown)

    def delete(self, target: Target) -> Seen | None:
        if deleting.is_out_of_attempts(target) and (seen := self.observe(target)):
            if seen.phase is Phase.BUSY:
                return seen
            raise deleting.failure("Designate", seen)
        try:
            was_there = target.cloud.dns.delete(self._path(target))
        except NotFound:
            return None
        except CloudError as refusal:
            if refusal.status == 400 and "subzones" in str(refusal):
                raise NotYet(str(refusal)) from None
            raise
        return deleting.accepted(target) if was_there else None

    def _path(self, target: Target) -> str:
        return f"{self.collection(target)}/{target.id}"

    def _get(self, target: Target) -> Any:
        try:
            return target.cloud.dns.get(self._path(target))
        except NotFound:
            return None

    def _wanted(self, target: Target) -> Json:
        description = target.stamped(target.properties.get("description", ""), LONGEST_DESCRIPTION)
        return self.mutable(target) | {"description": description}

    def _seen(self, shown: Json) -> Seen:
        unmarked = shown | {"description": Target.unstamped(shown["description"] or "") or None}
        attributes = {name: shown[name] for name in self.attributes} | {"show": unmarked}
        detail = f"Designate shows it as {shown['status']}."
        return Seen(_PHASES.get(shown["status"], Phase.READY), shown["id"], detail, attributes)


def _unordered(value: Any) -> Any:
    return set(value) if isinstance(value, list) else value
