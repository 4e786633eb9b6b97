"""What Barbican's collections share. An object is known by a URL, and never changes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus

from orchestrator.cloud.client import id_in_reference

from ..models import Record, Tenant
from ..rest import Json, Refusal, Request, Service, add_record, find_record

_URL = "http://sandbox.invalid/key-manager/v1"
"""The start of every reference. Clients take only the id from one."""
_PAGE, _LARGEST_PAGE = 10, 100

service = Service(
    "/v1",
    {"id": "v1"},
    lambda it: {
        "code": it.status,
        "title": HTTPStatus(it.status).phrase,
        "description": it.message,
    },
)


def invalid(schema: str, reason: str) -> Refusal:
    return Refusal(400, f"Provided object does not match schema '{schema}': {reason}")


@dataclass(frozen=True)
class Collection:
    """Serves the routes that list, show and delete. `visible` gives the fields that a GET shows."""

    noun: str
    visible: Callable[[Record, Request], Json]

    def __post_init__(self) -> None:
        service.route("GET", f"/{self.noun}s")(self._list)

        @service.route("GET", f"/{self.noun}s/{{}}")
        def show_one(request: Request, uuid: str) -> Json:
            return self._show(self.find(request.tenant, uuid), request)

        @service.route("DELETE", f"/{self.noun}s/{{}}", 204)
        def delete(request: Request, uuid: str) -> None:
            self.find(request.tenant, uuid).delete()

    @property
    def kind(self) -> str:
        return f"key_manager:{self.noun}"

    def add(self, tenant: Tenant, fields: Json) -> Json:
        """Store an object. Returns the answer to its create, which holds only its reference."""
        return self._reference(add_record(tenant, self.kind, {"status": "ACTIVE", **fields}))

    def find(self, tenant: Tenant, reference: str) -> Record:
        absent = f"{self.noun.title()} not found."
        return find_record(tenant, self.kind, id_in_reference(reference), absent)

    def _reference(self, record: Record) -> Json:
        return {f"{self.noun}_ref": f"{_URL}/{self.noun}s/{record.uuid}"}

    def _show(self, record: Record, request: Request) -> Json:
        shown = {key: it for key, it in self.visible(record, request).items() if key != "id"}
        return shown | self._reference(record)

    def _list(self, request: Request) -> Json:
        query = {key: values[0] for key, values in request.query.items()}
        shown = [self._show(it, request) for it in request.tenant.records.filter(kind=self.kind)]
        if name := query.get("name"):
            shown = [it for it in shown if _is_like(it.get("name") or "", name)]
        shown = [it for it in shown if query.get("meta", "") in str(it.get("meta", ""))]
        offset, limit = _number(query, "offset", 0), _number(query, "limit", _PAGE)
        end = offset + min(limit or 1, _LARGEST_PAGE)
        following = f"{_URL}/{self.noun}s?limit={end - offset}&offset={end}"
        page: Json = {f"{self.noun}s": shown[offset:end], "total": len(shown)}
        return page | ({"next": following} if end < len(shown) else {})


def _number(query: dict[str, str], key: str, default: int) -> int:
    return int(query[key]) if re.fullmatch("[0-9]{1,9}", query.get(key, "")) else default


def _is_like(name: str, pattern: str) -> bool:
    """Match as SQL does, for a % at either end."""
    text, is_suffix, is_prefix = pattern.strip("%"), pattern[0] == "%", pattern[-1] == "%"
    if is_suffix:
        return text in name if is_prefix else name.endswith(text)
    return name.startswith(text) if is_prefix else name == text
