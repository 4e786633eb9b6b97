"""The availability zones, which Nova, Cinder and Trove share."""

from .rest import Json

DEFAULT_ZONE = "nova"
ZONES = (DEFAULT_ZONE, "az1", "az2", "az3")


def zone_listing(**fields: object) -> Json:
    shown = [{"zoneName": it, "zoneState": {"available": True}, **fields} for it in ZONES]
    return {"availabilityZoneInfo": shown}
