"""Stubs minimal Nova objects that a rehearsed template refers to."""

from collections.abc import Callable
from datetime import UTC, datetime

from ..glance import IMAGES
from ..models import Tenant
from ..neutron.networks import PRIVATE_NETWORK
from ..rest import add_record, known_as
from .flavors import FLAVORS
from .interfaces import plug_in

_LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)
_SMALLEST = "m1.tiny"


def _stub_flavor(tenant: Tenant, name_or_id: str) -> None:
    add_record(tenant, "flavor", FLAVORS[_SMALLEST] | known_as(name_or_id) | {"id": None})


def _stub_key_pair(tenant: Tenant, name: str) -> None:
    add_record(tenant, "keypair", {"name": name, "type": "ssh", "public_key": "ssh-rsa stub"})


def _stub_server(tenant: Tenant, name_or_id: str) -> None:
    known = known_as(name_or_id)
    server = tenant.servers.create(
        uuid=known.get("id") or tenant.new_id(),
        name=known["name"],
        status="ACTIVE",
        flavor=_SMALLEST,
        image=next(iter(IMAGES)),
        created_at=_LONG_AGO,
    )
    plug_in(server, {"uuid": PRIVATE_NETWORK}, [])


STUBS: dict[str, Callable[[Tenant, str], None]] = {
    "flavor": _stub_flavor,
    "keypair": _stub_key_pair,
    "server": _stub_server,
}
