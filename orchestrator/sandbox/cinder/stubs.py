"""Stubs minimal Cinder objects that a rehearsed template refers to."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from ..models import Tenant
from ..rest import Json, add_record, known_as
from .api import SNAPSHOTS
from .qos import QOS_SPECS, USUAL_SPECS
from .volumes import make_volume

_LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)
_COPY: Json = {"status": "available", "size": 1, "bootable": "true"}


def _stub_volume(tenant: Tenant, name_or_id: str) -> None:
    make_volume(tenant, _LONG_AGO, {**known_as(name_or_id), "size": 1, "imageRef": "any"})


def _stub_backup(tenant: Tenant, name_or_id: str) -> None:
    add_record(tenant, "backup", _COPY | known_as(name_or_id))


def _stub_type(tenant: Tenant, name_or_id: str) -> None:
    add_record(tenant, "volume_type", {"extra_specs": {}, **known_as(name_or_id)})


STUBS: dict[str, Callable[[Tenant, str], None]] = {
    "volume": _stub_volume,
    "snapshot": partial(SNAPSHOTS.stub, **_COPY),
    "backup": _stub_backup,
    "type": _stub_type,
    "qos_spec": partial(QOS_SPECS.stub, **USUAL_SPECS),
}
