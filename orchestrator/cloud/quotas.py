"""Reads how much of each of its quotas a project uses."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from .client import Cloud, Service

_COMPUTE = {
    "instances": ("totalInstancesUsed", "maxTotalInstances"),
    "cores": ("totalCoresUsed", "maxTotalCores"),
    "ram": ("totalRAMUsed", "maxTotalRAMSize"),
}
_VOLUME = {
    "volumes": ("totalVolumesUsed", "maxTotalVolumes"),
    "gigabytes": ("totalGigabytesUsed", "maxTotalVolumeGigabytes"),
}


class Usage(NamedTuple):
    used: int
    limit: int
    """Negative if there is none."""

    @property
    def left(self) -> float:
        return math.inf if self.limit < 0 else self.limit - self.used


def compute_usage(cloud: Cloud) -> dict[str, Usage]:
    return _from_limits(cloud.compute, _COMPUTE)


def volume_usage(cloud: Cloud) -> dict[str, Usage]:
    return _from_limits(cloud.volume, _VOLUME)


def network_usage(cloud: Cloud, project_id: str) -> dict[str, Usage]:
    quotas = cloud.network.get(f"/quotas/{project_id}/details")["quota"]
    return {name: Usage(it["used"] + it["reserved"], it["limit"]) for name, it in quotas.items()}


def room_left(usages: Mapping[str, Usage]) -> dict[str, float]:
    return {name: it.left for name, it in usages.items()}


def _from_limits(service: Service, fields: Mapping[str, tuple[str, str]]) -> dict[str, Usage]:
    limits = service.get("/limits")["limits"]["absolute"]
    return {name: Usage(limits[used], limits[most]) for name, (used, most) in fields.items()}
