"""The sandbox's metrics, worked out from its traffic and its servers when they are asked for."""

from collections.abc import Callable, Mapping
from datetime import datetime

from ..applications import AppState, app_state
from ..models import Address, Tenant
from ..traffic import connections_at
from .queries import Labels, Sample

_EXPORTER_PORT = 9100
_CONNECTIONS_AT_FULL_CPU = 100
_FAULTY_ERROR_RATIO = 0.5


def _applications(tenant: Tenant, now: datetime) -> list[tuple[Labels, AppState]]:
    """The labels of each ACTIVE server, and its application's state."""
    addresses = Address.objects.filter(port__server__tenant=tenant).order_by("-id")
    first_address = dict(addresses.values_list("port__server", "ip"))
    found = []
    for server in tenant.servers.filter(status="ACTIVE").order_by("id"):
        labels = {"resource": server.uuid}
        if ip := first_address.get(server.pk):
            labels["instance"] = f"{f'[{ip}]' if ':' in ip else ip}:{_EXPORTER_PORT}"
        found.append((labels, app_state(server, now)))
    return found


def _connections(tenant: Tenant, now: datetime) -> list[Sample]:
    return [({}, connections_at(tenant, now))]


def _up(tenant: Tenant, now: datetime) -> list[Sample]:
    return [(labels, float(state.passes_probes)) for labels, state in _applications(tenant, now)]


def _cpu(tenant: Tenant, now: datetime) -> list[Sample]:
    """The servers whose application is up share the connections evenly."""
    up = _up(tenant, now)
    each = connections_at(tenant, now) / (sum(is_up for _, is_up in up) or 1)
    return [(labels, is_up * each * 100 / _CONNECTIONS_AT_FULL_CPU) for labels, is_up in up]


def _error_ratio(tenant: Tenant, now: datetime) -> list[Sample]:
    return [
        (labels, _FAULTY_ERROR_RATIO if state is AppState.FAULTY else 0)
        for labels, state in _applications(tenant, now)
    ]


METRICS: Mapping[str, Callable[[Tenant, datetime], list[Sample]]] = {
    "sandbox_connections": _connections,
    "up": _up,
    "sandbox_cpu": _cpu,
    "sandbox_error_ratio": _error_ratio,
}
