"""Invents minimal Cinder objects that a rehearsed template refers to."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from ..models import Tenant
from ..rest import Json, add_record, known_as
from .volumes import make_volume

_LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)
_COPY = {"status": "available", "size": 1, "bootable": "true"}


def _invent_volume(tenant: Tenant, name_or_id: str) -> None:
    make_volume(tenant, _LONG_AGO, {**known_as(name_or_id), "size": 1, "imageRef": "any"})


def _invent(kind: str, fields: Json, tenant: Tenant, name_or_id: str) -> None:
    add_record(tenant, kind, fields | known_as(name_or_id))


INVENTORS: dict[str, Callable[[Tenant, str], None]] = {
    "volume": _invent_volume,
    "snapshot": partial(_invent, "snapshot", _COPY),
    "backup": partial(_invent, "backup", _COPY),
    "type": partial(_invent, "volume_type", {"extra_specs": {}}),
}
