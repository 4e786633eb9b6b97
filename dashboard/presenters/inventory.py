"""What exists in a sandbox, as its page shows it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Q
from django.utils.text import capfirst

from orchestrator.datatypes.status import Deletion
from orchestrator.language.values import is_secret, reveal, scrub, secret
from orchestrator.models import Project, Resource
from orchestrator.models.fields import SEALED_PREFIX
from orchestrator.resources.base import Target
from orchestrator.sandbox.applications import app_state
from orchestrator.sandbox.glance import IMAGES
from orchestrator.sandbox.models import Owned, Record, Tenant, owned_tables
from orchestrator.sandbox.nova.flavors import FLAVORS
from orchestrator.sandbox.nova.quotas import usage
from orchestrator.sandbox.nova.server_faults import server_faults
from orchestrator.sandbox.permissive import assumptions
from orchestrator.sandbox.traffic import connections_at

ROWS_SHOWN = 200

_NOT_LISTED = {"server", "servergroup", "port", "network", "subnet", "securityrule", "record"}
"""Tables that have their own section on the page, or are too detailed to list."""
_TITLES = {
    "loadbalancer": "load balancer",
    "healthmonitor": "health monitor",
    "member": "pool member",
    "keypair": "key pair",
    "zone": "DNS zone",
    "recordset": "record set",
    "floating ip": "floating IP",
    "network:policy": "QoS policy",
    "network:subnetpool": "subnet pool",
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
class Item:
    kind: str
    row: Owned
    status: str = ""
    facts: str = ""

    @property
    def title(self) -> str:
        return str(capfirst(_TITLES.get(self.kind, self.kind.rpartition(":")[2].replace("_", " "))))

    @property
    def condition(self) -> str:
        if self.status.lower().startswith("error"):
            return "failed"
        return "in_progress" if getattr(self.row, "due_at", None) else "complete"


def inventory(project: Project, tenant: Tenant, now: datetime) -> dict[str, Any]:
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
    ports = tenant.ports.select_related("network", "server", "router").prefetch_related("addresses")
    servers = tenant.servers.prefetch_related("ports__addresses")[:ROWS_SHOWN]
    alarms = tenant.records.filter(kind="alarm")
    things = sorted(_items(tenant), key=lambda it: it.title)
    shown: dict[str, Any] = {
        "quotas": [(text, used[it], getattr(tenant, f"max_{it}")) for it, text in labels.items()],
        "servers": [(it, list(server_faults(it)), app_state(it, now)) for it in servers],
        "connections": connections_at(tenant, now),
        "peak": tenant.connections if tenant.pattern else None,
        "server_count": tenant.servers.count(),
        "alarms": list(alarms[:ROWS_SHOWN]),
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
    _mask_names(shown, _secret_names(project))
    return shown | {"alarms": [(_without_token(it.name), it) for it in shown["alarms"]]}


def _secret_names(project: Project) -> set[str]:
    """The secret values that the project's stacks use as names or descriptions."""
    rows = Resource.objects.filter(root__project=project, properties__startswith=SEALED_PREFIX)
    held = rows.filter(Q(deleted_at=None) | Q(deletion_policy=Deletion.RETAIN))
    return {
        str(reveal(value))
        for properties in held.values_list("properties", flat=True)
        for key, value in properties.items()
        if key.lower().endswith(("name", "description")) and is_secret(value) and reveal(value)
    }


def _mask_names(shown: dict[str, Any], secrets: set[str]) -> None:
    """Mask the secrets in names and descriptions.

    This alters the loaded rows, which are not saved.
    """

    def safe(text: str) -> str:
        return scrub(text, [secret(it) for it in secrets if it in text])

    ports, networks = shown["ports"], shown["networks"]
    named = [
        *(server for server, *_ in shown["servers"]),
        *(thing.row for thing in shown["things"]),
        *(it for port in ports for it in (port, port.network, port.server, port.router) if it),
        *(it for network in networks for it in (network, *network.subnets.all())),
        *shown["groups"],
        *shown["alarms"],
    ]
    for row in named if secrets else ():
        row.name = safe(row.name)
    for alarm in shown["alarms"]:
        alarm.fields["description"] = safe(alarm.fields.get("description") or "")


def _items(tenant: Tenant) -> Iterator[Item]:
    for table in owned_tables():
        if table._meta.model_name not in _NOT_LISTED:
            kind = str(table._meta.verbose_name)
            yield from (Item(kind, it) for it in table._default_manager.filter(tenant=tenant))
    yield from map(_from_record, tenant.records.exclude(kind__in=("alarm", "assumption")))


def _from_record(record: Record) -> Item:
    fields = record.fields
    status = fields.get("provisioning_status") or fields.get("status", "")
    known = defaultdict(lambda: "any", {key: it for key, it in fields.items() if it is not None})
    return Item(record.kind, record, status, _FACTS.get(record.kind, "").format_map(known))


def _without_token(name: str) -> str:
    return " ".join(word for word in name.split() if not Target.is_token(word))
