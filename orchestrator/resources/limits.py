"""Reads what is left of a project's quotas, from a service that has `/limits`."""

import math
from collections.abc import Mapping

from orchestrator.cloud.client import Service


def room_in(service: Service, fields: Mapping[str, tuple[str, str]]) -> dict[str, float]:
    """The unused amount of each quota.

    `fields` gives the service's keys for its limit and usage.
    """
    limits = service.get("/limits")["limits"]["absolute"]
    return {
        name: math.inf if limits[most] < 0 else limits[most] - limits[used]
        for name, (most, used) in fields.items()
    }
