"""What a zone and a record set share."""

from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError

from ..base import Phase, Seen, Target
from ..rest import AsyncRestType, InText
from ..schema import Integer, String

COMMON = {
    "ttl": Integer("Seconds for which it may be cached.", min=1, max=2**31 - 1, in_place=True),
    "description": String("Its description; Hearth's token is appended.", in_place=True),
}


class DesignateType(AsyncRestType):
    service, service_name = "dns", "Designate"
    marker = InText("description", longest=160, filter="wildcard")
    states = {"PENDING": Phase.BUSY, "ERROR": Phase.FAILED}

    def update(self, target: Target) -> Seen | None:
        """Send only what differs. Unlike other services, Designate takes a change in ERROR."""
        if (shown := self.get(target)) is None:
            return None
        fields = self.fields_to_update(target).items()
        changes = {key: it for key, it in fields if _unordered(it) != _unordered(shown[key])}
        if changes and self.phase(shown) is not Phase.BUSY:
            shown = self.put(target, changes)
        return self.seen(shown, target)

    def reason_to_wait(self, refusal: CloudError, target: Target) -> str:
        return str(refusal) if refusal.status == 400 and "subzones" in str(refusal) else ""

    def tidy(self, shown: Json, target: Target) -> Json:
        tidy = super().tidy(shown, target)
        return tidy | {"description": tidy["description"] or None}


def _unordered(value: Any) -> Any:
    return set(value) if isinstance(value, list) else value
