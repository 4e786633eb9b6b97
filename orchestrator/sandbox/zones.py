"""The availability zones, which Nova, Cinder and Trove share."""

from typing import Any

DEFAULT_ZONE = "nova"
ZONES = (DEFAULT_ZONE, "az1", "az2", "az3")


def zone_listing(**fields: object) -> dict[str, Any]:
    shown = [{"zoneName": it, "zoneState": {"available": True}, **fields} for it in ZONES]
    return {"availabilityZoneInfo": shown}
