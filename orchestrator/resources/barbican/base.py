"""What Barbican's types share. As in Heat, an object's id is its reference, which is a URL."""

from base64 import b64encode
from contextlib import suppress
from datetime import UTC
from typing import Any

from orchestrator.cloud.client import Json, Service, id_in_reference
from orchestrator.cloud.errors import CloudError
from orchestrator.language.formats import parse_time
from orchestrator.language.values import secret

from ..base import Phase, Target
from ..neutron.values import Formatted
from ..rest import InText, RestType
from ..schema import String

LARGEST_PAGE = 100


class _Expiration(Formatted):
    def canonical(self, value: Any) -> Any:
        with suppress(ValueError):
            return parse_time(value).astimezone(UTC).isoformat(timespec="seconds")
        return value


EXPIRATION = _Expiration("When Barbican stops serving it.", format="expiration")
NAME = String("Its name; Hearth's token is appended.")


class BarbicanType(RestType):
    """Nothing in Barbican can be changed, so every change replaces the object."""

    service, service_name = "key_manager", "Barbican"
    synchronous = True
    marker = InText("name")
    states = {"ACTIVE": Phase.READY, "ERROR": Phase.FAILED}
    other_states = Phase.BUSY

    def object_path(self, target: Target) -> str:
        return f"{self.path}/{id_in_reference(target.id)}"

    def token_query(self, target: Target) -> Json:
        return {"name": f"%{target.token}"}

    def list_all(self, target: Target, **query: Any) -> list[Json]:
        return super().list_all(target, limit=LARGEST_PAGE, **query)


def read_payload(barbican: Service, shown: Json) -> Any:
    """A secret's payload, marked secret and in base64 unless it is text.

    None if it has none, or if Barbican's policy keeps it from this user.
    """
    if not (content_type := (shown.get("content_types") or {}).get("default")):
        return None
    path = f"/secrets/{id_in_reference(shown['secret_ref'])}/payload"
    try:
        payload = barbican.get_as(path, content_type)
    except CloudError as refusal:
        if refusal.status == 403:
            return None
        raise
    with suppress(UnicodeDecodeError):
        if b"\0" not in payload:
            return secret(payload.decode())
    return secret(b64encode(payload).decode())
