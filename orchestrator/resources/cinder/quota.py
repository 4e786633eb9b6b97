from collections.abc import Sequence
from typing import Any

from orchestrator.cloud.client import Cloud
from orchestrator.cloud.quotas import room_left, volume_usage

from ..base import Footprint, QuotaLimit


def _room(cloud: Cloud) -> dict[str, float]:
    return room_left(volume_usage(cloud))


_VOLUMES = QuotaLimit("volume", "volumes", _room, "volumes")
_SPACE = QuotaLimit("GiB of volumes", "GiB of volumes", _room, "gigabytes")


def footprint(sizes: Sequence[Any]) -> Footprint:
    """The quota used by volumes of these sizes in GiB. A size that is not an integer is unknown."""
    is_known = all(isinstance(it, int) for it in sizes)
    return {_VOLUMES: len(sizes), _SPACE: sum(sizes) if is_known else None} if sizes else {}
