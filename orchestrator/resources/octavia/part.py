"""The base class for a load balancer and its parts, which together allow one change at a time."""

from abc import abstractmethod
from collections.abc import Collection
from typing import ClassVar

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError, Conflict, TemporaryError

from ..base import Phase, Properties, Seen, Target
from ..contract.protocols import AltersOthers, Locks
from ..rest import AsyncRestType, InTags
from ..schema import Boolean, String

ENABLED = {"admin_state_up": Boolean("Whether it is switched on.", default=True, in_place=True)}
LABELS = {
    "name": String("Its name.", in_place=True),
    "description": String("Its description.", default="", in_place=True),
}
PROTOCOLS = ("TCP", "HTTP", "HTTPS", "TERMINATED_HTTPS", "PROXY", "UDP")

_BALANCER_IS_BUSY = ("is immutable", "Invalid state")
"""Texts of the 409 for a busy load balancer. A duplicate is a 409 too, so only the text tells."""


class Part(AsyncRestType, AltersOthers, Locks):
    service, service_name = "load_balancer", "Octavia"
    marker = InTags(with_stack_token=True)
    status_field = "provisioning_status"
    states = {"ACTIVE": Phase.READY, "ERROR": Phase.FAILED, "DELETED": None}
    other_states = Phase.BUSY
    renamed = {"tenant_id": "project_id"}
    has_name: ClassVar[bool] = True

    @abstractmethod
    def balancer_id(self, target: Target) -> str: ...

    def fields_to_create(self, target: Target) -> Json:
        """Omit the defaults. They are Octavia's own, and an older version may lack the field."""
        usual = {self.field_name(name): it.default for name, it in self.properties.items()}
        fields = {
            "name": target.name if self.has_name else None,
            **super().fields_to_create(target),
        }
        return {key: it for key, it in fields.items() if it not in (usual.get(key), [])}

    def read_back(self, shown: Json, target: Target) -> Properties:
        """Octavia shows what a part belongs to as a list."""
        holders = (it for it in ("loadbalancer", "pool") if it in self.properties)
        ids = {name: each["id"] for name in holders for each in shown.get(f"{name}s") or ()}
        return ids | super().read_back(shown, target)

    def describe(self, shown: Json, phase: Phase) -> str:
        if phase is Phase.FAILED:
            return "Octavia shows it in ERROR."
        return self.status(shown).replace("_", " ").capitalize()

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
        named = map(shown.get, ("default_pool_id", "pool_id", "listener_id", "l7policy_id"))
        return [*above, *filter(None, named)]

    def delete(self, target: Target) -> Seen | None:
        if (seen := self.observe(target)) is None or seen.phase is Phase.BUSY:
            return seen
        balancer, is_being_deleted = self._balancer(target), target.site.is_being_deleted
        if is_broken(balancer) and is_being_deleted(balancer["id"]):
            # A broken load balancer allows no change, but its delete cascades to this part.
            return None
        if self.is_out_of_deletes(target):
            if is_being_deleted(self.holder_id(target)):
                return None
            raise self.delete_failure(seen)
        self.send_delete(target)
        return self.delete_accepted(target, "Pending delete")

    def holder_id(self, target: Target) -> str:
        """The id of the object whose delete also deletes this one."""
        return self.lock_id(target)

    def _balancer(self, target: Target) -> Json:
        """The part's load balancer, or an empty dict if it cannot be found."""
        path = (uuid := self.lock_id(target)) and f"/lbaas/loadbalancers/{uuid}"
        found = path and target.cloud.load_balancer.get_if_present(path)
        return dict(found["loadbalancer"]) if found else {}

    def reason_to_wait(self, refusal: CloudError, target: Target) -> str:
        """Wait for a busy load balancer, since the lock orders only this stack's own changes."""
        is_busy = any(text in str(refusal) for text in _BALANCER_IS_BUSY)
        if not (isinstance(refusal, Conflict) and is_busy):
            return ""
        if is_broken(balancer := self._balancer(target)):
            fault = f"The load balancer {balancer['id']} is in ERROR, and takes no changes."
            raise CloudError(fault) from None
        return "Waiting for another change to the load balancer"


def is_broken(balancer: Json) -> bool:
    return balancer.get("provisioning_status") == "ERROR"
