from collections.abc import Collection, Iterable
from contextlib import suppress

from orchestrator.cloud.client import Cloud, Json
from orchestrator.cloud.errors import NotFound
from orchestrator.language.problems import Unacceptable

from ..base import CloudType, Phase, Properties, Seen, Target, may_set
from ..schema import Boolean, List, Map, String, unsupported

_ADDRESS = Map(fields={"subnet": String(formerly="subnet_id"), "ip_address": String()})
_PAIR = Map(fields={"ip_address": String(required=True), "mac_address": String()})

# What Neutron is sent when a template stops setting a property.
_UNSET = {
    "device_id": "",
    "device_owner": "",
    "admin_state_up": True,
    "allowed_address_pairs": [],
    "port_security_enabled": True,
    "binding:vnic_type": "normal",
}


class Port(CloudType):
    """A network interface with its own addresses, which can outlive a server."""

    name = "OS::Neutron::Port"
    synchronous = True
    properties = {
        "name": String("Its name.", in_place=True),
        "network": String("A network's name or id.", required=True, formerly="network_id"),
        "mac_address": String("Its MAC address."),
        "fixed_ips": List("Its addresses.", of=_ADDRESS, in_place=True),
        "no_fixed_ips": Boolean("Give it no address.", in_place=True),
        "security_groups": List("Security groups, by name or id.", of=String(), in_place=True),
        "allowed_address_pairs": List("Other addresses it may use.", of=_PAIR, in_place=True),
        "port_security_enabled": Boolean("Whether traffic is filtered.", in_place=True),
        "admin_state_up": Boolean("Whether it is switched on.", in_place=True),
        "device_id": String("The device that uses it.", in_place=True),
        "device_owner": String("The kind of that device.", in_place=True),
        "binding:vnic_type": String("The kind of interface.", in_place=True),
        "replacement_policy": String(
            "REPLACE_ALWAYS replaces it at every update.",
            choices=("AUTO", "REPLACE_ALWAYS"),
            in_place=True,
        ),
        **unsupported("dns_name propagate_uplink_status qos_policy tags value_specs"),
    }
    attributes = {
        "name": "Its name.",
        "status": "ACTIVE once a server has it, else DOWN.",
        "mac_address": "Its MAC address.",
        "fixed_ips": "Its addresses, each with its subnet.",
        "subnets": "The subnets of those addresses, in detail.",
        "network": "Its network, in detail.",
        "network_id": "Its network.",
        "security_groups": "The ids of its security groups.",
        "allowed_address_pairs": "The other addresses that it may use.",
        "port_security_enabled": "Whether traffic is filtered.",
        "admin_state_up": "Whether it is switched on.",
        "device_id": "The device that uses it.",
        "device_owner": "The kind of that device.",
        "tenant_id": "The project that owns it.",
        "dns_assignment": "Its DNS names, where the cloud assigns them.",
        "qos_policy_id": "Its QoS policy.",
        "propagate_uplink_status": "Whether it follows its uplink.",
    }
    awaits = ("addresses",)
    example = "it: {type: OS::Neutron::Port, properties: {network: {get_param: network}}}"
    example_change = {"name": "renamed"}

    def validate(self, properties: Properties) -> None:
        if properties.get("fixed_ips") and properties.get("no_fixed_ips") is True:
            what = "'fixed_ips' and 'no_fixed_ips' contradict each other."
            raise Unacceptable(what, "Remove one.", at="no_fixed_ips")

    def forcing(self, old: Properties, new: Properties, changed: Collection[str]) -> set[str]:
        always = may_set(new, "replacement_policy", "REPLACE_ALWAYS")
        return super().forcing(old, new, changed) | ({"replacement_policy"} if always else set())

    def create(self, target: Target) -> Seen:
        port = _fields(target, {"name", *target.properties}) | {"description": target.token}
        made = target.cloud.network.post("/ports", {"port": port})["port"]
        return Seen(Phase.BUSY, made["id"])

    def find(self, target: Target) -> list[str]:
        ports = target.cloud.network.list("/ports", "ports", description=target.token)
        return [port["id"] for port in ports if port["description"] == target.token]

    def observe(self, target: Target) -> Seen | None:
        neutron = target.cloud.network
        if not (found := neutron.get_if_present(f"/ports/{target.id}")):
            return None
        port = found["port"] | {"description": ""}
        subnets = [neutron.get(f"/subnets/{it['subnet_id']}")["subnet"] for it in port["fixed_ips"]]
        network = neutron.get(f"/networks/{port['network_id']}")["network"]
        attributes = {name: port.get(name) for name in self.attributes}
        attributes |= {"subnets": subnets, "network": network, "show": port}
        phase = {"BUILD": Phase.BUSY, "ERROR": Phase.FAILED}.get(port["status"], Phase.READY)
        return Seen(phase, port["id"], f"The port is in {port['status']}.", attributes)

    def update(self, target: Target) -> Seen | None:
        if fields := _fields(target, target.changed):
            target.cloud.network.put(f"/ports/{target.id}", {"port": fields})
        return self.observe(target)

    def delete(self, target: Target) -> None:
        target.cloud.network.delete(f"/ports/{target.id}")

    def release(self, target: Target) -> Seen | None:
        with suppress(NotFound):
            target.cloud.network.put(f"/ports/{target.id}", {"port": {"fixed_ips": []}})
        return Seen()

    def restore(self, target: Target) -> Seen | None:
        addresses = {"fixed_ips": target.attributes.get("fixed_ips", [])}
        target.cloud.network.put(f"/ports/{target.id}", {"port": addresses})
        return Seen()


def _fields(target: Target, names: Iterable[str]) -> Json:
    """Neutron's fields for these properties."""
    wanted, cloud, names = target.properties, target.cloud, set(names)
    fields = {name: wanted.get(name, unset) for name, unset in _UNSET.items() if name in names}
    if "name" in names:
        fields["name"] = wanted.get("name", target.name)
    if "network" in names:
        fields["network_id"] = cloud.id_of("network", wanted["network"])
    if "mac_address" in names:
        fields["mac_address"] = wanted["mac_address"]
    if "security_groups" in names:
        groups = wanted.get("security_groups", ["default"])
        fields["security_groups"] = [cloud.id_of("security_group", group) for group in groups]
    if names & {"fixed_ips", "no_fixed_ips"}:
        addresses = [_address(written, cloud) for written in wanted.get("fixed_ips", [])]
        if addresses or wanted.get("no_fixed_ips"):
            fields["fixed_ips"] = addresses
    return fields


def _address(written: Properties, cloud: Cloud) -> Json:
    address = {"ip_address": written["ip_address"]} if written.get("ip_address") else {}
    if "subnet" in written:
        address["subnet_id"] = cloud.id_of("subnet", written["subnet"])
    return address
