"""The request that boots a server, and the quota that it needs."""

import json
import math
from base64 import b64encode
from typing import Any

from orchestrator.cloud.client import Cloud, Json

from ..base import Properties, Target
from ..configs import text_of

LONGEST_HOSTNAME = 53  # leaves room for ".novalocal" within a DNS label

_PASSED_ON = {
    "key_name": "key_name",
    "availability_zone": "availability_zone",
    "config_drive": "config_drive",
    "diskConfig": "OS-DCF:diskConfig",
}
_LIMITS = {
    "instances": ("maxTotalInstances", "totalInstancesUsed"),
    "cores": ("maxTotalCores", "totalCoresUsed"),
    "ram": ("maxTotalRAMSize", "totalRAMUsed"),
}


def boot_request(wanted: Properties, target: Target) -> Json:
    cloud = target.cloud
    server = {
        "name": server_name(wanted, target),
        "imageRef": cloud.id_of("image", wanted["image"]),
        "flavorRef": cloud.id_of("flavor", wanted["flavor"]),
        "networks": _networks(wanted.get("networks", []), cloud),
        "metadata": server_metadata(wanted),
        "tags": server_tags(wanted, target),
        **{theirs: wanted[ours] for ours, theirs in _PASSED_ON.items() if ours in wanted},
    }
    if wanted.get("security_groups"):
        server["security_groups"] = [{"name": name} for name in wanted["security_groups"]]
    if wanted.get("user_data"):
        server["user_data"] = b64encode(text_of(wanted["user_data"], target.site).encode()).decode()
    hints = wanted.get("scheduler_hints")
    return {"server": server, **({"os:scheduler_hints": hints} if hints else {})}


def server_name(wanted: Properties, target: Target) -> str:
    name = target.name
    if len(name) > LONGEST_HOSTNAME:  # the end is what tells servers apart
        name = f"{name[:2]}-{name[3 - LONGEST_HOSTNAME :]}"
    return str(wanted.get("name") or name)


def server_metadata(wanted: Properties) -> dict[str, str]:
    return {
        key: value if isinstance(value, str) else json.dumps(value)
        for key, value in wanted.get("metadata", {}).items()
    }


def server_tags(wanted: Properties, target: Target) -> list[str]:
    return [*wanted.get("tags", []), target.token, target.stack_token]


def _networks(wanted: list[Properties], cloud: Cloud) -> Any:
    if not wanted or "allocate_network" in wanted[0]:
        return wanted[0]["allocate_network"] if wanted else "auto"
    return [
        {"port": cloud.id_of("port", nic["port"])}
        if "port" in nic
        else {"uuid": cloud.id_of("network", nic["network"])}
        | ({"fixed_ip": nic["fixed_ip"]} if "fixed_ip" in nic else {})
        for nic in wanted
    ]


def room(cloud: Cloud) -> dict[str, float]:
    limits = cloud.compute.get("/limits")["limits"]["absolute"]
    return {
        name: math.inf if limits[most] < 0 else limits[most] - limits[used]
        for name, (most, used) in _LIMITS.items()
    }


def demand(wanted: Properties, cloud: Cloud) -> dict[str, float]:
    flavor = cloud.find("flavor", wanted["flavor"])
    return {"instances": 1, "cores": flavor["vcpus"], "ram": flavor["ram"]}
