"""Stubs Octavia objects that a rehearsed template refers to. They suit any protocol."""

from collections.abc import Callable
from functools import partial

from ..models import Tenant
from ..rest import known_as
from .api import Collection
from .balancers import BALANCERS, LISTENERS
from .l7 import POLICIES
from .offerings import FLAVORS
from .pools import POOLS

_ACTIVE = {"provisioning_status": "ACTIVE"}


def _stub_balancer(tenant: Tenant, name_or_id: str) -> None:
    BALANCERS.make(tenant, _ACTIVE | known_as(name_or_id))


def _stub_part(collection: Collection, tenant: Tenant, name_or_id: str) -> None:
    fields = {"loadbalancer_id": BALANCERS.make(tenant, _ACTIVE).uuid, **_ACTIVE}
    blank = {"protocol": None, "protocol_port": None}
    collection.make(tenant, {**fields, **blank, **known_as(name_or_id)})


def _stub_policy(tenant: Tenant, name_or_id: str) -> None:
    above = {"loadbalancer_id": BALANCERS.make(tenant, _ACTIVE).uuid, **_ACTIVE}
    listener = LISTENERS.make(tenant, {**above, "protocol": None, "protocol_port": None})
    fields = {"listener_id": listener.uuid, "action": "REJECT", **known_as(name_or_id)}
    POLICIES.make(tenant, above | fields)


STUBS: dict[str, Callable[[Tenant, str], None]] = {
    "load_balancer": _stub_balancer,
    "flavor": partial(FLAVORS.stub, enabled=True),
    "listener": partial(_stub_part, LISTENERS),
    "l7_policy": _stub_policy,
    "pool": partial(_stub_part, POOLS),
}
