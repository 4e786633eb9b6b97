from collections.abc import Sequence
from typing import Any

from orchestrator.cloud.client import Cloud

from ..base import Allowance, Footprint
from ..limits import room_in

_LIMITS = {
    "volumes": ("maxTotalVolumes", "totalVolumesUsed"),
    "gigabytes": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
}


def _room(cloud: Cloud) -> dict[str, float]:
    return room_in(cloud.volume, _LIMITS)


_VOLUMES = Allowance("volume", "volumes", _room, "volumes")
_SPACE = Allowance("GiB of volumes", "GiB of volumes", _room, "gigabytes")


def footprint(sizes: Sequence[Any]) -> Footprint:
    """Of volumes with these sizes in GiB, where any but a number is one that is not known."""
    is_known = all(isinstance(it, int) for it in sizes)
    return {_VOLUMES: len(sizes), _SPACE: sum(sizes) if is_known else None} if sizes else {}
