from collections import Counter

from django.db.models import Count

from ..models import Tenant
from ..rest import Json, Refusal, Request
from .api import flavors, service


def usage(tenant: Tenant) -> Counter[str]:
    """As in Nova, a server counts only once it is scheduled, and still counts in ERROR."""
    used, sizes = Counter[str](), flavors(tenant)
    scheduled = tenant.servers.exclude(task="scheduling").order_by()
    for flavor, count in scheduled.values_list("flavor").annotate(Count("id")):
        used.update({name: amount * count for name, amount in demand(sizes[flavor]).items()})
    return used


def demand(flavor: Json) -> dict[str, int]:
    return {"instances": 1, "cores": flavor["vcpus"], "ram": flavor["ram"]}


def check_room(tenant: Tenant, wanted: dict[str, int]) -> None:
    used = usage(tenant)
    for name, amount in wanted.items():
        if amount > 0 and used[name] + amount > (most := getattr(tenant, f"max_{name}")):
            figures = f"Requested {amount}, but already used {used[name]} of {most} {name}"
            raise Refusal(403, f"Quota exceeded for {name}: {figures}")


@service.route("GET", "/limits")
def limits(request: Request) -> Json:
    tenant, used = request.tenant, usage(request.tenant)
    absolute = {
        "maxTotalInstances": tenant.max_instances,
        "maxTotalCores": tenant.max_cores,
        "maxTotalRAMSize": tenant.max_ram,
        "maxServerGroups": tenant.max_server_groups,
        "maxServerGroupMembers": tenant.max_server_group_members,
        "totalInstancesUsed": used["instances"],
        "totalCoresUsed": used["cores"],
        "totalRAMUsed": used["ram"],
        "totalServerGroupsUsed": tenant.servergroups.count(),
    }
    return {"limits": {"rate": [], "absolute": absolute}}
