"""The requests that boot and rebuild a server, and the quota that it needs."""

import json
from base64 import b64encode
from typing import Any

from orchestrator.cloud.client import Cloud, Json
from orchestrator.cloud.quotas import compute_usage, room_left

from ..base import Find, Footprint, Properties, QuotaLimit, Target
from ..schema import List, String
from . import disks
from .guest import user_data
from .wiring import Wiring, security_groups

ZONE = String("The zone to boot in.", shown_as=["OS-EXT-AZ:availability_zone"])
SECURITY_GROUPS = List(
    "Security groups, by name or id.",
    of=String(refers_to="security_group"),
    is_set=True,
    implied=["default"],
)
LONGEST_HOSTNAME = 53  # leaves room for ".novalocal" within a DNS label

_PASSED_ON = {
    "admin_pass": "adminPass",
    "availability_zone": "availability_zone",
    "config_drive": "config_drive",
    "diskConfig": "OS-DCF:diskConfig",
}


def boot(wanted: Properties, target: Target) -> str:
    """Send the boot request, and return the new server's id."""
    cloud = target.cloud
    image = cloud.id_of("image", wanted["image"]) if wanted.get("image") else ""
    optional = {
        **{theirs: wanted.get(ours) for ours, theirs in _PASSED_ON.items()},
        "key_name": wanted.get("key_name") and cloud.find("keypair", wanted["key_name"])["name"],
        "security_groups": [{"name": it} for it in security_groups(wanted, target)],
        "user_data": user_data(wanted, target),
        "personality": _personality(wanted),
    }
    server = {
        "name": server_name(wanted, target),
        "imageRef": image,
        "flavorRef": cloud.id_of("flavor", wanted["flavor"]),
        "metadata": server_metadata(wanted),
        "tags": server_tags(wanted, target),
        **{key: value for key, value in optional.items() if value},
        **disks.boot_fields(wanted, image, cloud),
        "networks": Wiring(wanted, target).for_boot(),
    }
    hints = {
        key: it for key, it in wanted.get("scheduler_hints", {}).items() if it not in ("", None)
    }
    request = {"server": server, **({"os:scheduler_hints": hints} if hints else {})}
    return str(cloud.compute.post("/servers", request, _microversion(server))["server"]["id"])


def rebuild(wanted: Properties, target: Target, *, with_user_data: bool) -> None:
    fields: Json = {
        "imageRef": target.cloud.id_of("image", wanted["image"]),
        "name": server_name(wanted, target),
        "metadata": server_metadata(wanted),
        "preserve_ephemeral": wanted.get("image_update_policy") == "REBUILD_PRESERVE_EPHEMERAL",
    }
    if wanted.get("admin_pass"):
        fields["adminPass"] = wanted["admin_pass"]
    if with_user_data:
        fields["user_data"] = user_data(wanted, target) or None
    if files := _personality(wanted):
        fields["personality"] = files
    path = f"/servers/{target.id}/action"
    target.cloud.compute.post(path, {"rebuild": fields}, _microversion(fields))


def _microversion(fields: Json) -> str | None:
    if "personality" in fields:
        return "2.56"  # the last version that accepts `personality`
    return "2.67" if any("volume_type" in it for it in fields.get(disks.NEW, ())) else None


def _personality(wanted: Properties) -> list[Json]:
    return [
        {"path": path, "contents": b64encode(_text(content or "").encode()).decode()}
        for path, content in wanted.get("personality", {}).items()
    ]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def server_name(wanted: Properties, target: Target) -> str:
    name = target.name
    if len(name) > LONGEST_HOSTNAME:  # the end is what tells servers apart
        name = f"{name[:2]}-{name[3 - LONGEST_HOSTNAME :]}"
    return str(wanted.get("name") or name)


def server_metadata(wanted: Properties) -> dict[str, str]:
    return {key: _text(value) for key, value in wanted.get("metadata", {}).items()}


def server_tags(wanted: Properties, target: Target) -> list[str]:
    return [*filter(None, wanted.get("tags", [])), target.token, target.stack_token]


def room(cloud: Cloud) -> dict[str, float]:
    return room_left(compute_usage(cloud))


_SERVERS = QuotaLimit("server", "servers", room, "instances")
_CORES = QuotaLimit("core", "cores", room, "cores")
_RAM = QuotaLimit("MiB of RAM", "MiB of RAM", room, "ram")


def footprint(wanted: Properties, find: Find) -> Footprint:
    flavor = find("flavor", wanted.get("flavor"))
    return {_SERVERS: 1, _CORES: flavor.get("vcpus"), _RAM: flavor.get("ram")}


def demand(wanted: Properties, cloud: Cloud) -> dict[str, float]:
    flavor = cloud.find("flavor", wanted["flavor"])
    return {"instances": 1, "cores": flavor["vcpus"], "ram": flavor["ram"]}
