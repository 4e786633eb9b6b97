"""A pool member's `operating_status`, which follows the server that has its address."""

from collections.abc import Collection, Sequence
from datetime import datetime

from ..applications import AppState, app_state
from ..models import Address, Record, Server, Tenant
from .api import parts

FOLLOWS_SERVER = "follows_server"
"""A hidden field of a member, set if the sandbox had its address when it joined.

A member without it stands for a machine outside the sandbox, which passes every probe.
"""


def is_in_sandbox(tenant: Tenant, address: str) -> bool:
    return Address.objects.filter(subnet__tenant=tenant, ip=address).exists()


def operating_statuses(
    tenant: Tenant, pool_id: str, members: Sequence[Record], now: datetime
) -> list[str]:
    is_probed = parts(tenant, "healthmonitor", pool_id=pool_id, admin_state_up=True).exists()
    servers = _servers_at(tenant, {_probed_address(it) for it in members}) if is_probed else {}

    def status(member: Record) -> str:
        if not member.fields["admin_state_up"]:
            return "OFFLINE"
        if not is_probed:
            return "NO_MONITOR"
        found = servers.get(_probed_address(member), {})
        # Subnets may overlap, and then the member's own tells the servers apart.
        if server := found.get(member.fields["subnet_id"]) or next(iter(found.values()), None):
            state = app_state(server, now)
        else:
            state = AppState.DOWN if member.fields.get(FOLLOWS_SERVER) else AppState.UP
        if state is AppState.STARTING or member.fields["provisioning_status"] == "PENDING_CREATE":
            return "OFFLINE"
        if not state.passes_probes:
            return "ERROR"
        return "ONLINE" if member.fields["weight"] else "DRAINING"

    return [status(it) for it in members]


def _probed_address(member: Record) -> str:
    return str(member.fields["monitor_address"] or member.fields["address"])


def _servers_at(tenant: Tenant, addresses: Collection[str]) -> dict[str, dict[str, Server]]:
    """The servers behind these fixed or floating addresses, by address and then by subnet."""
    found: dict[str, dict[str, Server]] = {}
    rows = Address.objects.filter(subnet__tenant=tenant, ip__in=addresses)
    for row in rows.select_related("subnet", "port__server", "floating_ip__fixed__port__server"):
        fixed = row.floating_ip.fixed if row.floating_ip else row
        if fixed and fixed.port and fixed.port.server:
            found.setdefault(row.ip, {})[row.subnet.uuid] = fixed.port.server
    return found
