"""Showing and listing servers. The database filters and pages a listing."""

import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache

from django.db import connections
from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from ..applications import RESTARTED
from ..cinder import attachments
from ..models import Server, Tenant
from ..neutron import floating_addresses
from ..rest import Json, Refusal, Request, after_marker, limit_in, linked
from ..zones import DEFAULT_ZONE
from . import tasks
from .api import service
from .flavors import find_flavor, server_sizes
from .states import find_server, vm_state

_SERVERS = Server.objects.prefetch_related("ports__addresses__floating_ips", "ports__network")
_HAS_TAG = "instr(tags, %s) AND EXISTS (SELECT 1 FROM json_each(tags) WHERE value = %s)"
"""For SQLite, where Django has no `contains` for JSON. The search for text spares most parsing."""
_UNREPORTED = ("", "confirming")
_UNSHOWN = ("user_data", tasks.STAYS_OFF, RESTARTED)
"""As in Nova, a project's users cannot read user data back."""
_USUAL = {"OS-EXT-AZ:availability_zone": DEFAULT_ZONE, "key_name": None, "locked": False}


def _addresses(server: Server) -> dict[str, list[Json]]:
    addresses: dict[str, list[Json]] = {}
    for port in server.ports.all() if server.status != "BUILD" else ():
        kinds = {
            "fixed": [it.ip for it in port.addresses.all()],
            "floating": floating_addresses(port),
        }
        addresses.setdefault(port.network.name, []).extend(
            {
                "version": 6 if ":" in ip else 4,
                "addr": ip,
                "OS-EXT-IPS:type": kind,
                "OS-EXT-IPS-MAC:mac_addr": port.mac_address,
            }
            for kind, ips in kinds.items()
            for ip in ips
        )
    return addresses


def shown(tenant: Tenant, servers: Iterable[Server]) -> Iterator[Json]:
    servers = list(servers)
    sizes, volumes = server_sizes(tenant), attachments.held(*servers)
    group_names = cache(lambda: dict(tenant.securitygroups.values_list("uuid", "name")))
    for server in servers:
        groups = (
            it for port in server.ports.all() for it in port.options.get("security_groups", ())
        )
        flavor = {key: sizes[server.flavor][key] for key in ("vcpus", "ram", "disk")}
        fault = {"code": 500, "message": server.fault}
        yield {
            **_USUAL,
            **{key: value for key, value in server.options.items() if key not in _UNSHOWN},
            **({"fault": fault} if server.status == "ERROR" else {}),
            "id": server.uuid,
            "name": server.name,
            "tenant_id": server.tenant_id,
            "status": server.status,
            "OS-EXT-STS:task_state": None if server.task in _UNREPORTED else server.task,
            "OS-EXT-STS:vm_state": vm_state(server),
            "flavor": {"original_name": sizes[server.flavor]["name"], **flavor},
            "image": {"id": server.image} if server.image else "",
            "addresses": _addresses(server),
            "security_groups": [{"name": group_names().get(it, it)} for it in groups],
            "accessIPv4": "",
            "accessIPv6": "",
            "os-extended-volumes:volumes_attached": [
                {key: it[key] for key in ("id", "delete_on_termination")}
                for it in volumes[server.uuid]
            ],
            "metadata": server.metadata,
            "tags": server.tags,
            "created": f"{server.created_at:%Y-%m-%dT%H:%M:%SZ}",
            "updated": f"{server.updated_at or server.created_at:%Y-%m-%dT%H:%M:%SZ}",
        }


@service.route("GET", "/servers")
@service.route("GET", "/servers/detail")
def list_servers(request: Request) -> Json:
    since, limit = _changes_since(request), limit_in(request.query)
    servers = _filtered(request)
    if since:
        servers = servers.filter(updated_at__gte=since)
    found = list(shown(request.tenant, after_marker(servers, request)[: limit or None]))
    body = linked("servers", "/servers/detail", found, request.query)
    is_filtered = request.query.keys() - {"changes-since", "limit", "marker"}
    if since and not is_filtered and "servers_links" not in body:
        deleted = request.tenant.deleted_servers.filter(deleted_at__gte=since).order_by("id")
        found += ({"id": it.uuid, "name": it.name, "status": "DELETED"} for it in deleted)
    return body


@service.route("GET", "/servers/{}")
def show_server(request: Request, uuid: str) -> Json:
    return {"server": next(shown(request.tenant, [find_server(request, uuid)]))}


def _filtered(request: Request) -> QuerySet[Server]:
    servers = _SERVERS.filter(tenant=request.tenant)
    # Match a substring. Nova takes a regular expression, which could run for ever.
    if name := request.query.get("name"):
        servers = servers.filter(name__contains=name[0])
    if statuses := request.query.get("status"):
        servers = servers.filter(status__in=[it.upper() for it in statuses])
    if flavor := request.query.get("flavor"):
        servers = servers.filter(flavor=find_flavor(request.tenant, flavor[0])["name"])
    if image := request.query.get("image"):
        servers = servers.filter(image=image[0])
    for tag in (it for each in request.query.get("tags", ()) for it in each.split(",")):
        if connections[servers.db].vendor == "sqlite":
            servers = servers.filter(RawSQL(_HAS_TAG, [json.dumps(tag), tag], BooleanField()))
        else:
            servers = servers.filter(tags__contains=[tag])
    return servers


def _changes_since(request: Request) -> datetime | None:
    if not (given := request.query.get("changes-since")):
        return None
    try:
        since = datetime.fromisoformat(given[0])
        return since.astimezone(UTC) if since.tzinfo else since.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise Refusal(400, "Invalid filter field: changes-since.") from None
