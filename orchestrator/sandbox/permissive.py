"""A permissive sandbox stubs the objects that a template refers to, and lists these
assumptions.
"""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Any

from orchestrator.cloud.client import Connection
from orchestrator.cloud.errors import NotFound

from . import barbican, cinder, designate, glance, keystone, manila, neutron, nova, octavia, trove
from .declared import declared_stub
from .models import ASSUMPTION, LACK, Tenant, owned_tables
from .tenants import open_tenant

_STUBS: Mapping[str, Mapping[str, Callable[[Tenant, str], None]]] = {
    "compute": nova.STUBS,
    "network": neutron.STUBS,
    "image": glance.STUBS,
    "block_storage": cinder.STUBS,
    "load_balancer": octavia.STUBS,
    "key_manager": barbican.STUBS,
    "dns": designate.STUBS,
    "database": trove.STUBS,
    "identity": keystone.STUBS,
    "shared_file_system": manila.STUBS,
}
_UNNAMED = "(name left empty)"
_NOUNS = {"ip": "floating IP", "keypair": "key pair", "type": "volume type", "zone": "DNS zone"}


class PermissiveConnection:
    """A sandbox connection that stubs what `find` misses.

    Plain requests stub nothing, since a 404 there may be only an existence check.
    """

    def __init__(self, inner: Connection, project_id: str, now: Callable[[], datetime]) -> None:
        self._inner, self._project_id, self._now = inner, project_id, now

    def request(self, service: str, method: str, path: str, **options: Any) -> Any:
        return self._inner.request(service, method, path, **options)

    def find(self, service: str, kind: str, name_or_id: str) -> Mapping[str, Any]:
        if not name_or_id and is_permissive(self._project_id):
            name_or_id = _UNNAMED
        try:
            return self._inner.find(service, kind, name_or_id)
        except NotFound:
            with open_tenant(self._project_id, self._now()) as tenant:
                make_stub = _STUBS.get(service, {}).get(kind) or declared_stub(service, kind)
                noun = _NOUNS.get(kind, kind.replace("_", " "))
                tenant.note(ASSUMPTION if make_stub else LACK, f"the {noun} '{name_or_id}'")
                if make_stub and tenant.is_permissive:
                    make_stub(tenant, name_or_id)
            if not (make_stub and tenant.is_permissive):
                raise
        return self._inner.find(service, kind, name_or_id)

    def discover(self, service: str) -> None:
        self._inner.discover(service)

    def regions(self, wanted: str) -> set[str]:
        """Accept the region if the sandbox is permissive or assumed it earlier.

        One tenant serves all.
        """
        with open_tenant(self._project_id, self._now()) as tenant:
            what = f"the region '{wanted}'"
            return {wanted} if tenant.assume(what) or what in assumptions(tenant) else set()


def is_permissive(project_id: str) -> bool:
    return Tenant.objects.filter(id=project_id, is_permissive=True).exists()


def set_permissive(project_id: str, now: datetime, value: bool) -> Tenant:
    with open_tenant(project_id, now) as tenant:
        tenant.is_permissive = value
        tenant.save()
    return tenant


def assumptions(tenant: Tenant) -> list[str]:
    return tenant.notes(ASSUMPTION)


def descriptions(tenant: Tenant) -> Iterator[str]:
    """Every stored object of the tenant, as text to search."""
    for table in owned_tables():
        yield from map(str, table._default_manager.filter(tenant=tenant).values())
