"""Invents Octavia objects that a rehearsed template refers to. They suit any protocol."""

from collections.abc import Callable
from functools import partial

from ..models import Tenant
from ..rest import add_record, known_as
from .api import Collection
from .balancers import BALANCERS, LISTENERS
from .pools import POOLS

_ACTIVE = {"provisioning_status": "ACTIVE"}


def _invent_balancer(tenant: Tenant, name_or_id: str) -> None:
    BALANCERS.make(tenant, _ACTIVE | known_as(name_or_id))


def _invent_part(collection: Collection, tenant: Tenant, name_or_id: str) -> None:
    fields = {"loadbalancer_id": BALANCERS.make(tenant, _ACTIVE).uuid, **_ACTIVE}
    blank = {"protocol": None, "protocol_port": None}
    collection.make(tenant, {**fields, **blank, **known_as(name_or_id)})


def _invent_flavor(tenant: Tenant, name_or_id: str) -> None:
    add_record(tenant, "load_balancer_flavor", {"enabled": True, **known_as(name_or_id)})


INVENTORS: dict[str, Callable[[Tenant, str], None]] = {
    "load_balancer": _invent_balancer,
    "flavor": _invent_flavor,
    "listener": partial(_invent_part, LISTENERS),
    "pool": partial(_invent_part, POOLS),
}
