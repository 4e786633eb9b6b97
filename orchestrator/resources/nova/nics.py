"""The entries of a server's `networks`, and how they are matched to ports."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address

from orchestrator.cloud.client import Cloud, Json
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Properties
from ..schema import Boolean, List, Map, String

_IdOf = Callable[[str, str], str]
_PAIR = Map(fields={"ip_address": String(required=True), "mac_address": String()})
_EXTRAS = {
    "mac_address": String("Its MAC address."),
    "admin_state_up": Boolean("Whether it is switched on."),
    "allowed_address_pairs": List("Other addresses it may use.", of=_PAIR),
    "binding:vnic_type": String("The kind of interface."),
    "port_security_enabled": Boolean("Whether traffic is filtered."),
    "propagate_uplink_status": Boolean("Whether it follows its uplink."),
    "qos_policy": String("A QoS policy's name or id.", refers_to="qos_policy"),
    "no_fixed_ips": Boolean("Give it no address."),
    "value_specs": Map("Further fields for Neutron."),
}
NIC = Map(
    fields={
        "network": String("A network's name or id.", formerly="uuid", refers_to="network"),
        "subnet": String("The subnet to take an address from.", refers_to="subnet"),
        "fixed_ip": String("The address to take."),
        "port": String("An existing port.", refers_to="port"),
        "port_extra_properties": Map("For the port that is made.", fields=_EXTRAS),
        "floating_ip": String("The id of a floating IP to associate.", refers_to="ip"),
        "tag": String("A device tag, for the guest. Changing it does nothing."),
        "allocate_network": String("Leave the choice to Nova.", choices=("auto", "none")),
    }
)


def validate(nic: Properties, server: Properties) -> None:
    def is_certain(value: object) -> bool:
        return bool(value) and is_known(value)

    what, given = "", [key for key, value in nic.items() if value]
    if nic.get("allocate_network") and (len(given) > 1 or len(server["networks"]) > 1):
        what, advice = "'allocate_network' must stand alone.", "Remove the other entries."
    elif not nic.keys() & {"network", "subnet", "port", "allocate_network"}:
        what, advice = "An interface names no network.", "Give a 'network', 'subnet' or 'port'."
    elif "port" in given and is_certain(nic.get("fixed_ip")):
        what, advice = "A port has its own address.", "Move 'fixed_ip' to the port."
    elif "port" in given and is_certain(server.get("security_groups")):
        what, advice = "A port has its own security groups.", "Move them to the port."
    if what:
        raise Unacceptable(what, advice, at="networks")


def allocation(entries: list[Properties]) -> str:
    """The value "auto" or "none" if the entries leave the choice to Nova, and otherwise ""."""
    return str(entries[0].get("allocate_network", "")) if entries else "auto"


def needs_own_port(entry: Properties) -> bool:
    """Whether Hearth must create the port, because a boot request cannot express the entry."""
    beyond_nova = ("subnet", "port_extra_properties", "floating_ip")
    return not entry.get("port") and any(map(entry.get, beyond_nova))


def is_exclusive(entry: Properties) -> bool:
    """Whether the entry names a port, IP or MAC address, which only one server can have."""
    mac_address = entry.get("port_extra_properties", {}).get("mac_address")
    return bool(entry.get("port") or entry.get("fixed_ip") or mac_address)


@dataclass(frozen=True)
class Nic:
    """An entry with its names resolved. It has either a port or a network."""

    entry: Properties
    port: str = ""
    network: str = ""
    address: Json = field(default_factory=dict)

    @property
    def extras(self) -> Properties:
        return dict(self.entry.get("port_extra_properties", {}))

    @property
    def tag(self) -> Json:
        return {"tag": self.entry["tag"]} if self.entry.get("tag") else {}

    def fits(self, port: Json) -> bool:
        if self.port:
            return bool(port["id"] == self.port)
        mac_address = self.extras.get("mac_address", "").lower().replace("-", ":")
        if self.extras.get("no_fixed_ips"):
            has_address = not port["fixed_ips"]
        else:
            held = port["fixed_ips"] or [{}]
            has_address = any(self.address.items() <= it.items() for it in held)
        is_there = port["network_id"] == self.network
        return is_there and has_address and mac_address in ("", port["mac_address"])

    def port_fields(self, cloud: Cloud) -> Json:
        """The port fields that the entry sets and that can be updated."""
        fields = changeable_fields(self.entry)
        if policy := fields.get("qos_policy_id") and self.extras.get("qos_policy"):
            fields["qos_policy_id"] = cloud.id_of("qos_policy", policy)
        return fields


def changeable_fields(entry: Properties) -> Json:
    """The entry's updatable port fields.

    Empty ones are dropped: on a shared network, Neutron refuses even `allowed_address_pairs: []`.
    """
    extras = dict(entry.get("port_extra_properties", {}))
    fields = dict(extras.pop("value_specs", {}))
    extras["qos_policy_id"] = extras.pop("qos_policy", "")
    extras["allowed_address_pairs"] = [
        {key: value for key, value in pair.items() if value}
        for pair in extras.get("allowed_address_pairs", [])
    ]
    fixed = ("mac_address", "no_fixed_ips")
    return fields | {
        key: it for key, it in extras.items() if key not in fixed and it not in ("", [])
    }


def resolve(entries: Iterable[Properties], cloud: Cloud, id_of: _IdOf | None = None) -> list[Nic]:
    named = (it for it in entries if any(map(it.get, ("port", "network", "subnet"))))
    return [_resolve(entry, cloud, id_of or cloud.id_of) for entry in named]


def _resolve(entry: Properties, cloud: Cloud, id_of: _IdOf) -> Nic:
    if entry.get("port"):
        return Nic(entry, port=id_of("port", entry["port"]))
    network = id_of("network", entry["network"]) if entry.get("network") else ""
    address = {"ip_address": _canonical(entry["fixed_ip"])} if entry.get("fixed_ip") else {}
    if entry.get("subnet"):
        subnet = cloud.find("subnet", entry["subnet"])
        network, address["subnet_id"] = network or subnet["network_id"], subnet["id"]
    return Nic(entry, network=network, address=address)


def _canonical(address: str) -> str:
    try:
        return str(ip_address(address))
    except ValueError:
        raise Unacceptable(f"The fixed_ip '{address}' is not an IP address.") from None


def pair(nics: Sequence[Nic], ports: Iterable[Json]) -> list[Json | None]:
    """Match each interface to a distinct port, or to None. The most specific choose first."""

    def vagueness(index: int) -> tuple[bool, bool]:
        return not is_exclusive(nics[index].entry), not nics[index].address

    free, paired = list(ports), {}
    for index in sorted(range(len(nics)), key=vagueness):
        if port := next(filter(nics[index].fits, free), None):
            free.remove(port)
            paired[index] = port
    return [paired.get(index) for index in range(len(nics))]
