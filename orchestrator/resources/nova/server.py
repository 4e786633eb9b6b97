from collections.abc import Collection
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import NotFound
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Phase, Properties, Seen, Target, may_set
from ..schema import Boolean, List, Map, String, unsupported
from .machine import Machine

_NIC = Map(
    fields={
        "network": String("A network's name or id.", formerly="uuid"),
        "fixed_ip": String("The address to take on that network."),
        "port": String("An existing port."),
        "allocate_network": String("Leave the choice to Nova.", choices=("auto", "none")),
        **unsupported("floating_ip port_extra_properties subnet tag"),
    }
)


def _policy(default: str, other: str) -> String:
    return String("What a change does.", default=default, choices=(default, other), in_place=True)


class Server(Machine):
    """A virtual machine."""

    name = "OS::Nova::Server"
    properties = {
        "name": String("Its name.", in_place=True),
        "image": String("The image's name or id.", required=True, in_place=True, erases=True),
        "flavor": String("The flavor's name or id.", required=True, in_place=True),
        "networks": List("Its interfaces; Nova chooses if left out.", of=_NIC),
        "key_name": String("The key pair to install."),
        "availability_zone": String("The zone to boot in."),
        "security_groups": List("Security groups, by name or id.", of=String()),
        "scheduler_hints": Map("Hints for Nova's scheduler, such as 'group'."),
        "metadata": Map("Keys and values for the guest.", in_place=True),
        "tags": List("Its tags.", of=String(), in_place=True),
        "config_drive": Boolean("Whether to attach a config drive."),
        "diskConfig": String("How to partition the disk.", choices=("AUTO", "MANUAL")),
        "user_data": String("Passed to the guest: text, or a config's id.", in_place=True),
        "user_data_format": String("Must be RAW if there is user data."),
        "flavor_update_policy": _policy("RESIZE", "REPLACE"),
        "image_update_policy": _policy("REBUILD", "REPLACE"),
        "user_data_update_policy": _policy("REPLACE", "IGNORE"),
        **unsupported("admin_pass admin_user block_device_mapping block_device_mapping_v2"),
        **unsupported("deployment_swift_data personality reservation_id software_config_transport"),
    }
    attributes = {
        "name": "Its name.",
        "networks": "Its addresses, by network name.",
        "addresses": "Its addresses in detail, by network name.",
        "first_address": "One of its addresses.",
        "accessIPv4": "The IPv4 address that was set for reaching it.",
        "accessIPv6": "The IPv6 address that was set for reaching it.",
        "instance_name": "The hypervisor's name for it, where the cloud tells.",
        "tags": "Its tags.",
    }
    old_attributes = {"first_address": "networks"}
    unsupported_attributes = ("console_urls", "os_collect_config")
    example = """
        it:
          type: OS::Nova::Server
          properties:
            image: {get_param: image}
            flavor: {get_param: flavor}
            networks: [{network: {get_param: network}}]
    """
    example_change = {"metadata": {"role": "web"}}

    def validate(self, properties: Properties) -> None:
        has_data = properties.get("user_data") or "user_data_format" in properties
        if has_data and not may_set(properties, "user_data_format", "RAW"):
            what = "Hearth supports user data only in the RAW format."
            advice = "Set 'user_data_format: RAW'."
            raise Unacceptable(what, advice, at="user_data_format", code="unsupported")
        nics = properties.get("networks", [])
        for nic in nics if isinstance(nics, list) else ():
            if isinstance(nic, dict):
                _validate_nic(nic, properties)

    def forcing(self, old: Properties, new: Properties, changed: Collection[str]) -> set[str]:
        return super().forcing(old, new, changed) | {
            name
            for name in ("flavor", "image", "user_data")
            if name in changed and may_set(new, f"{name}_update_policy", "REPLACE")
        }

    def describe(self, server: Json) -> dict[str, Any]:
        networks = {net: [it["addr"] for it in found] for net, found in server["addresses"].items()}
        return {
            **{key: server.get(key) for key in ("name", "addresses", "tags")},
            **{key: server.get(key) for key in ("accessIPv4", "accessIPv6")},
            "networks": networks,
            "first_address": next((found[0] for found in networks.values() if found), ""),
            "instance_name": server.get("OS-EXT-SRV-ATTR:instance_name"),
        }

    def release(self, target: Target) -> Seen | None:
        """Detach the ports and addresses that the template names, for the replacement to take."""
        held = [port for port in _ports(target) if port["device_id"] == target.id]
        held += filter(None, (_holder(nic, target) for nic in _fixed(target)))
        for port in held:
            target.cloud.compute.delete(f"/servers/{target.id}/os-interface/{port['id']}")
        return Seen(Phase.BUSY, detail="Detaching its ports") if held else Seen()

    def restore(self, target: Target) -> Seen | None:
        cloud = target.cloud
        lost: list[Json] = [
            {"port_id": port["id"]} for port in _ports(target) if port["device_id"] != target.id
        ]
        for nic in _fixed(target):
            if not _holder(nic, target):
                network = cloud.id_of("network", nic["network"])
                lost.append({"net_id": network, "fixed_ips": [{"ip_address": nic["fixed_ip"]}]})
        for each in lost:
            cloud.compute.post(f"/servers/{target.id}/os-interface", {"interfaceAttachment": each})
        return Seen()


def _validate_nic(nic: Properties, server: Properties) -> None:
    what = ""
    if "allocate_network" in nic and (len(nic) > 1 or len(server["networks"]) > 1):
        what, advice = "'allocate_network' must stand alone.", "Remove the other entries."
    elif not nic.keys() & {"network", "port", "allocate_network"}:
        what, advice = "An interface names no network.", "Give it a 'network' or a 'port'."
    elif "port" in nic and "fixed_ip" in nic:
        what, advice = "A port has its own address.", "Move 'fixed_ip' to the port."
    elif "port" in nic and server.get("security_groups") and is_known(server["security_groups"]):
        what, advice = "A port has its own security groups.", "Move them to the port."
    if what:
        raise Unacceptable(what, advice, at="networks")


def _ports(target: Target) -> list[Json]:
    """The ports that the template gave this server, as they are now."""
    ports = []
    for nic in target.properties.get("networks", []):
        try:
            if "port" in nic:
                path = f"/ports/{target.cloud.id_of('port', nic['port'])}"
                ports.append(target.cloud.network.get(path)["port"])
        except NotFound:
            continue
    return ports


def _fixed(target: Target) -> list[Properties]:
    return [nic for nic in target.properties.get("networks", []) if "fixed_ip" in nic]


def _holder(nic: Properties, target: Target) -> Json | None:
    """The port that Nova made for an interface with a fixed address."""
    for port in target.cloud.network.list("/ports", "ports", device_id=target.id):
        if any(address["ip_address"] == nic["fixed_ip"] for address in port["fixed_ips"]):
            return port
    return None
