"""Reads what a live server has attached to it, and the properties that would define it."""

from collections.abc import Mapping
from typing import Any

from orchestrator.cloud.client import Cloud, Json

from ..base import Properties, Target
from .disks import NEW


def ports_of(server: Mapping[str, Any], cloud: Cloud) -> list[Json]:
    """Return its ports in the order of its interfaces, which Nova's addresses follow."""
    listed = cloud.network.list("/ports", "ports", device_id=server["id"])
    addresses = (it for network in server["addresses"].values() for it in network)
    macs = [it.get("OS-EXT-IPS-MAC:mac_addr") for it in addresses]

    def place(port: Json) -> tuple[int, str]:
        return macs.index(mac) if (mac := port["mac_address"]) in macs else len(macs), port["id"]

    return sorted((it for it in listed if it["device_id"] == server["id"]), key=place)


def attachments_of(server: Mapping[str, Any], cloud: Cloud) -> tuple[Json | None, list[Json]]:
    """Return the attachment of the volume that it boots from, if it does, and the others."""
    path = f"/servers/{server['id']}/os-volume_attachments"
    found = sorted(cloud.compute.get(path)["volumeAttachments"], key=lambda it: it["device"] or "~")
    return (found[0], found[1:]) if found and not server["image"] else (None, found)


def properties_of(server: Mapping[str, Any], cloud: Cloud) -> Properties:
    found = {
        "name": server["name"],
        "flavor": server["flavor"]["original_name"],
        "image": cloud.name_of("image", server["image"]["id"]) if server["image"] else None,
        "key_name": server.get("key_name"),
        "availability_zone": server.get("OS-EXT-AZ:availability_zone"),
        "config_drive": bool(server.get("config_drive")),
        "networks": [{"port": it["id"]} for it in ports_of(server, cloud)],
        "metadata": server["metadata"],
        "tags": [it for it in server["tags"] if not Target.is_token(it)],
    }
    if root := attachments_of(server, cloud)[0]:
        attached = {it["id"]: it for it in server["os-extended-volumes:volumes_attached"]}
        goes_too = bool(attached.get(root["volumeId"], {}).get("delete_on_termination"))
        found[NEW] = [{"volume_id": root["volumeId"], "delete_on_termination": goes_too}]
    return found
