from collections import Counter
from typing import Any

from django.db.models import Count, QuerySet

from orchestrator.models.statements import Prepared

from ..models import UNLIMITED, Server, Tenant
from ..quota_sets import serve_quotas
from ..rest import Json, Refusal, Request
from .api import service
from .flavors import server_sizes

_NOUNS = {"instances": "servers", "cores": "cores", "ram": "MiB of memory"}
_QUOTAS = (*_NOUNS, "server_groups", "server_group_members")
_UNENFORCED = {
    "key_pairs": 100,
    "metadata_items": 128,
    "injected_files": 5,
    "injected_file_content_bytes": 10240,
    "injected_file_path_bytes": 255,
}

serve_quotas(
    service, "/os-quota-sets", "quota_set", {it: f"max_{it}" for it in _QUOTAS}, _UNENFORCED
)


def usage(tenant: Tenant) -> Counter[str]:
    """Quota usage. As in Nova, a server counts once it is scheduled, and still counts in ERROR."""
    used, sizes = Counter[str](), server_sizes(tenant)
    for flavor, count in _scheduled(tenant.id):
        used.update({name: amount * count for name, amount in demand(sizes[flavor]).items()})
    return used


@Prepared
def _scheduled(tenant_id: str) -> QuerySet[Any]:
    servers = Server.objects.filter(tenant_id=tenant_id).exclude(task="scheduling")
    return servers.order_by().values_list("flavor").annotate(count=Count("*"))


def demand(flavor: Json) -> dict[str, int]:
    return {"instances": 1, "cores": flavor["vcpus"], "ram": flavor["ram"]}


def check_room(tenant: Tenant, wanted: dict[str, int]) -> None:
    used = usage(tenant)
    for name, amount in wanted.items():
        most = getattr(tenant, f"max_{name}")
        if amount > 0 and tenant.is_over_quota(used[name] + amount, most, _NOUNS[name]):
            figures = f"Requested {amount}, but already used {used[name]} of {most} {name}"
            raise Refusal(403, f"Quota exceeded for {name}: {figures}")


@service.route("GET", "/limits")
def limits(request: Request) -> Json:
    tenant, used = request.tenant, usage(request.tenant)
    most = {
        "maxTotalInstances": tenant.max_instances,
        "maxTotalCores": tenant.max_cores,
        "maxTotalRAMSize": tenant.max_ram,
        "maxServerGroups": tenant.max_server_groups,
        "maxServerGroupMembers": tenant.max_server_group_members,
    }
    absolute = (dict.fromkeys(most, UNLIMITED) if tenant.is_permissive else most) | {
        "totalInstancesUsed": used["instances"],
        "totalCoresUsed": used["cores"],
        "totalRAMUsed": used["ram"],
        "totalServerGroupsUsed": tenant.servergroups.count(),
    }
    return {"limits": {"rate": [], "absolute": absolute}}
