"""How near a project is to each of its quotas."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from orchestrator.cloud.client import Cloud
from orchestrator.cloud.errors import CloudError, NotFound, NotOffered, brief
from orchestrator.cloud.quotas import Usage, compute_usage, network_usage, volume_usage
from orchestrator.models import Project

NEARLY_FULL = 0.8
_TITLES = {
    "instances": "Servers",
    "cores": "Cores",
    "ram": "Memory, MiB",
    "volumes": "Volumes",
    "gigabytes": "Volume space, GiB",
    "floatingip": "Floating IPs",
    "port": "Ports",
    "network": "Networks",
    "subnet": "Subnets",
    "router": "Routers",
    "security_group": "Security groups",
    "security_group_rule": "Security rules",
}


@dataclass(frozen=True)
class Quota:
    title: str
    used: int
    limit: int

    @property
    def share(self) -> float:
        return self.used / self.limit if self.limit else 1

    @property
    def warning(self) -> str:
        return "full" if self.share >= 1 else "nearly full" if self.share >= NEARLY_FULL else ""


@dataclass(frozen=True)
class Quotas:
    fullest_first: list[Quota]
    problem: str
    """Why some could not be read."""


def read_quotas(cloud: Cloud, project: Project) -> Quotas:
    usages: dict[str, Usage] = {}
    problem, of_network = "", partial(network_usage, project_id=project.id_in_cloud or project.id)
    for read in (compute_usage, volume_usage, of_network):
        try:
            usages |= read(cloud)
        except (NotOffered, NotFound):  # the cloud lacks that service or extension
            pass
        except CloudError as error:
            problem = problem or brief(str(error))
        except (LookupError, TypeError):
            problem = problem or "The cloud's answer holds no limits."
    return Quotas(sorted(_limited(usages), key=lambda it: -it.share), problem)


def _limited(usages: Mapping[str, Usage]) -> list[Quota]:
    """A limit of 0 with nothing used is a service that is turned off, and no news."""
    known = ((title, usages[name]) for name, title in _TITLES.items() if name in usages)
    return [Quota(title, *it) for title, it in known if it.limit >= 0 and any(it)]
