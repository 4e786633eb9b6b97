"""What exists in a sandbox, as its page shows it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.text import capfirst

from orchestrator.resources.base import Target
from orchestrator.sandbox.glance import IMAGES
from orchestrator.sandbox.inventions import assumptions
from orchestrator.sandbox.models import Owned, Record, Tenant, owned_tables
from orchestrator.sandbox.nova.api import FLAVORS
from orchestrator.sandbox.nova.mishaps import mishaps
from orchestrator.sandbox.nova.quotas import usage

ROWS_SHOWN = 200

_NOT_LISTED = {"server", "servergroup", "port", "network", "subnet", "securityrule", "record"}
"""Tables that have a place of their own on the page, or are too fine-grained for it."""
_TITLES = {
    "loadbalancer": "load balancer",
    "healthmonitor": "health monitor",
    "member": "pool member",
    "keypair": "key pair",
    "zone": "DNS zone",
    "recordset": "record set",
    "floating ip": "floating IP",
}
_FACTS = {
    "volume": "{size} GiB",
    "loadbalancer": "{vip_address}",
    "listener": "{protocol} {protocol_port}",
    "pool": "{protocol}, {lb_algorithm}",
    "member": "{address} port {protocol_port}",
    "healthmonitor": "{type} every {delay} s",
}


@dataclass(frozen=True)
class Thing:
    kind: str
    row: Owned
    status: str = ""
    facts: str = ""

    @property
    def title(self) -> str:
        return str(capfirst(_TITLES.get(self.kind, self.kind.replace("_", " "))))

    @property
    def condition(self) -> str:
        if self.status.lower().startswith("error"):
            return "failed"
        return "in_progress" if getattr(self.row, "due_at", None) else "complete"


def inventory(tenant: Tenant) -> dict[str, Any]:
    used = usage(tenant)
    used["ports"], used["server_groups"] = tenant.ports.count(), tenant.servergroups.count()
    used["volumes"] = tenant.records.filter(kind="volume").count()
    labels = {
        "instances": "Servers",
        "cores": "Cores",
        "ram": "MiB of memory",
        "ports": "Ports",
        "volumes": "Volumes",
    }
    ports = tenant.ports.select_related("network", "server").prefetch_related("addresses")
    servers = tenant.servers.prefetch_related("ports__addresses")[:ROWS_SHOWN]
    alarms = tenant.records.filter(kind="alarm")
    things = sorted(_things(tenant), key=lambda it: it.title)
    return {
        "quotas": [(text, used[it], getattr(tenant, f"max_{it}")) for it, text in labels.items()],
        "servers": [(it, list(mishaps(it))) for it in servers],
        "server_count": tenant.servers.count(),
        "alarms": [(_without_token(it.name), it) for it in alarms[:ROWS_SHOWN]],
        "alarm_count": alarms.count(),
        "ports": list(ports[:ROWS_SHOWN]),
        "port_count": used["ports"],
        "groups": list(tenant.servergroups.prefetch_related("members")[:ROWS_SHOWN]),
        "group_count": used["server_groups"],
        "things": things[:ROWS_SHOWN],
        "thing_count": len(things),
        "assumed": assumptions(tenant),
        "networks": list(tenant.networks.prefetch_related("subnets")),
        "images": [image["name"] for image in IMAGES.values()],
        "flavors": list(FLAVORS),
    }


def _things(tenant: Tenant) -> Iterator[Thing]:
    for table in owned_tables():
        if table._meta.model_name not in _NOT_LISTED:
            kind = str(table._meta.verbose_name)
            yield from (Thing(kind, it) for it in table._default_manager.filter(tenant=tenant))
    yield from map(_from_record, tenant.records.exclude(kind__in=("alarm", "assumption")))


def _from_record(record: Record) -> Thing:
    fields = record.fields
    status = fields.get("provisioning_status") or fields.get("status", "")
    known = defaultdict(lambda: "any", {key: it for key, it in fields.items() if it is not None})
    return Thing(record.kind, record, status, _FACTS.get(record.kind, "").format_map(known))


def _without_token(name: str) -> str:
    return " ".join(word for word in name.split() if not Target.is_token(word))
