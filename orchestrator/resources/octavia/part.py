"""The base class for a load balancer and its parts, which together allow one change at a time."""

from abc import abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import ClassVar

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError, Conflict, NotFound, NotYet, TemporaryError

from .. import deleting
from ..base import CloudType, Phase, Properties, Seen, Target, may_set
from ..contract.protocols import AltersOthers, DeletesBeforeReplace, Locks
from ..schema import Boolean, String

ENABLED = {"admin_state_up": Boolean("Whether it is switched on.", default=True, in_place=True)}
LABELS = {
    "name": String("Its name.", in_place=True),
    "description": String("Its description.", default="", in_place=True),
}
PROTOCOLS = ("TCP", "HTTP", "HTTPS", "TERMINATED_HTTPS", "PROXY", "UDP")

_PHASES = {"ACTIVE": Phase.READY, "ERROR": Phase.FAILED}
_BALANCER_IS_BUSY = ("is immutable", "Invalid state")
"""Texts of the 409 for a busy load balancer. A duplicate is a 409 too, so only the text tells."""
_ASKED = "last_asked"


class Part(CloudType, AltersOthers, DeletesBeforeReplace, Locks):
    noun: ClassVar[str]

    @abstractmethod
    def balancer_id(self, target: Target) -> str: ...

    def collection(self, target: Target) -> str:
        return f"/lbaas/{self.noun}s"

    def fields(self, target: Target, names: Collection[str]) -> Json:
        """These properties as Octavia takes them. One that is not set is None."""
        fields: Json = {}
        for name in names:
            value = target.properties.get(name)
            if kind := getattr(self.properties.get(name), "refers_to", ""):
                fields[f"{name}_id"] = target.cloud.id_of(kind, value) if value else None
            elif name == "tags":
                fields[name] = [*(value or ()), target.token, target.stack_token]
            elif name == "name":
                fields[name] = value or target.name
            else:
                field = "project_id" if name == "tenant_id" else name
                fields[field] = None if value in ("", {}) else value
        return fields

    def tidy(self, shown: Json, target: Target) -> Json:
        return {**shown, "tags": [it for it in shown["tags"] if not target.is_token(it)]}

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return bool(self.unique) and all(
            old.get(it) and may_set(new, it, old[it]) for it in self.unique
        )

    def lock_id(self, target: Target) -> str:
        try:
            return self.balancer_id(target)
        except TemporaryError:
            raise
        except CloudError:  # A create will report what is missing, and a delete needs no lock.
            return ""

    def altered_ids(self, target: Target) -> Collection[str]:
        shown = target.attributes.get("show", {})
        above = [
            it["id"] for key in ("loadbalancers", "listeners", "pools") for it in shown.get(key, ())
        ]
        return [*above, *filter(None, [shown.get("default_pool_id"), shown.get("pool_id")])]

    def create(self, target: Target) -> Seen:
        # Omit defaults: they are Octavia's own, and an older version or another provider may lack
        # the field.
        given = [
            name for name, it in target.properties.items() if it != self.properties[name].default
        ]
        fields = self.fields(target, [*given, "name", "tags"])
        request = {self.noun: {key: it for key, it in fields.items() if it not in (None, [])}}
        with self._changing(target):
            made = target.cloud.load_balancer.post(self.collection(target), request)
        return self._seen(made[self.noun], target)

    def find(self, target: Target) -> list[str]:
        try:
            path, service = self.collection(target), target.cloud.load_balancer
            found = list(service.list(path, f"{self.noun}s", tags=target.token))
        except NotFound:  # a member's pool is gone
            return []
        return [it["id"] for it in found if target.token in it["tags"]]

    def observe(self, target: Target) -> Seen | None:
        try:
            shown = target.cloud.load_balancer.get(self._path(target))[self.noun]
        except NotFound:
            return None
        return None if shown["provisioning_status"] == "DELETED" else self._seen(shown, target)

    def update(self, target: Target) -> Seen | None:
        # Octavia rewrites some values, so comparing them would never converge. Instead send the
        # update once per action; repeating it is safe.
        seen, asked = self.observe(target), str(target.started_at)
        is_done = not target.changed or target.attributes.get(_ASKED) == asked
        if seen is None or seen.phase is not Phase.READY or is_done:
            return seen
        request = {self.noun: self.fields(target, target.changed)}
        with self._changing(target):
            target.cloud.load_balancer.put(self._path(target), request)
        return Seen(Phase.BUSY, detail="Pending update", attributes={_ASKED: asked})

    def delete(self, target: Target) -> Seen | None:
        if (seen := self.observe(target)) is None or seen.phase is Phase.BUSY:
            return seen
        balancer, is_being_deleted = self._balancer(target), target.site.is_being_deleted
        if is_broken(balancer) and is_being_deleted(balancer["id"]):
            # A broken load balancer allows no change, but its delete cascades to this part.
            return None
        if deleting.is_out_of_attempts(target):
            if is_being_deleted(self.holder_id(target)):
                return None
            raise deleting.failure("Octavia", seen)
        with self._changing(target):
            target.cloud.load_balancer.delete(self._path(target))
        return deleting.accepted(target, "Pending delete")

    def holder_id(self, target: Target) -> str:
        """The id of the object whose delete also deletes this one."""
        return self.lock_id(target)

    def _path(self, target: Target) -> str:
        return f"{self.collection(target)}/{target.id}"

    def _balancer(self, target: Target) -> Json:
        """The part's load balancer, or an empty dict if it cannot be found."""
        path = (uuid := self.lock_id(target)) and f"/lbaas/loadbalancers/{uuid}"
        found = path and target.cloud.load_balancer.get_if_present(path)
        return dict(found["loadbalancer"]) if found else {}

    @contextmanager
    def _changing(self, target: Target) -> Iterator[None]:
        """Turn "load balancer is busy" into `NotYet`. Locks order only this stack's own changes."""
        try:
            yield
        except Conflict as refusal:
            if not any(text in str(refusal) for text in _BALANCER_IS_BUSY):
                raise
            if is_broken(balancer := self._balancer(target)):
                fault = f"The load balancer {balancer['id']} is in ERROR, and takes no changes."
                raise CloudError(fault) from None
            raise NotYet("Waiting for another change to the load balancer") from None

    def _seen(self, shown: Json, target: Target) -> Seen:
        status = shown["provisioning_status"]
        shown = self.tidy(shown, target)
        phase, detail = _PHASES.get(status, Phase.BUSY), status.replace("_", " ").capitalize()
        if phase is Phase.FAILED:
            detail = "Octavia shows it in ERROR."
        attributes = {name: shown.get(name) for name in self.attributes}
        return Seen(phase, shown["id"], detail, {**attributes, "show": shown})


def is_broken(balancer: Json) -> bool:
    return balancer.get("provisioning_status") == "ERROR"
