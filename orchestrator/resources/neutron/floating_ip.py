from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError, NotFound
from orchestrator.language.problems import Unacceptable

from ..base import Claim, Phase, Properties, Seen, Target, adding
from ..contract.protocols import AltersOthers, DeletesBeforeReplace, HandsOver
from ..schema import Map, String
from .base import NeutronType
from .values import DNS_DOMAIN, Formatted, is_surely_set

DETACHED = {"port_id": None}
FIXED_IP = Formatted("Which of the port's addresses it leads to.", format="ip_addr", in_place=True)
_END = ("port_id", "fixed_ip_address")


def floating_ip(target: Target, floating_id: str) -> Json | None:
    found = target.cloud.network.get_if_present(f"/floatingips/{floating_id}")
    return found["floatingip"] if found else None


def point(target: Target, floating_id: str, end: Mapping[str, Any]) -> None:
    target.cloud.network.put(f"/floatingips/{floating_id}", {"floatingip": end})


def servers_behind(target: Target, floating: Json | None) -> list[str]:
    """The id of the server whose port has the floating IP, as a list of at most one."""
    port_id = floating and floating["port_id"]
    found = port_id and target.cloud.network.get_if_present(f"/ports/{port_id}")
    return [found["port"]["device_id"]] if found and found["port"]["device_id"] else []


def delete_result(target: Target, servers: list[str]) -> Seen | None:
    """The result of a delete.

    If the floating IP was on a server that is not yet stored, it stays BUSY to store that, so that
    the server's attributes are refreshed.
    """
    if set(servers) <= set(target.attributes.get("servers", ())):
        return None
    return Seen(Phase.BUSY, detail="Leaving its server", attributes={"servers": servers})


def update_result(seen: Seen | None, left: list[str]) -> Seen | None:
    """The result of an update, with the previous server added so that it is refreshed too."""
    return seen and adding(seen, servers=[*left, *(seen.attributes or {})["servers"]])


class _FloatingIP(NeutronType, AltersOthers):
    path, envelope = "/floatingips", "floatingip"
    findable_as = "ip"
    awaits = ("addresses", "routes")

    def is_irreplaceable(self, properties: Properties) -> bool:
        """Never replace it in a repair: its public address would go back to the pool."""
        return True

    def altered_ids(self, target: Target) -> Collection[str]:
        return list(target.attributes.get("servers", ()))

    def more_attributes(self, target: Target, shown: Json) -> Json:
        return {"servers": servers_behind(target, shown)}

    def delete(self, target: Target) -> Seen | None:
        left = servers_behind(target, self.get(target))
        super().delete(target)
        return delete_result(target, left)


class FloatingIP(_FloatingIP, DeletesBeforeReplace, HandsOver):
    """An address on an external network that leads to a port."""

    name = "OS::Neutron::FloatingIP"
    properties = {
        "floating_network": String(
            "An external network's name or id.",
            required=True,
            formerly="floating_network_id",
            refers_to="external_network",
            shown_as=["floating_network_id"],
        ),
        "floating_subnet": String(
            "The name or id of the subnet to take it from.", refers_to="subnet"
        ),
        "floating_ip_address": Formatted(
            "The address to take.", format="ip_addr", shown_as=["floating_ip_address"]
        ),
        "port_id": String("The port that it leads to.", in_place=True, refers_to="port"),
        "fixed_ip_address": FIXED_IP,
        "dns_name": Formatted("Its name in DNS.", format="rel_dns_name", in_place=True),
        "dns_domain": DNS_DOMAIN,
        "value_specs": Map("Further fields for Neutron.", default={}),
    }
    attributes = {
        "floating_ip_address": "The address.",
        "floating_network_id": "Its external network.",
        "port_id": "The port that it leads to.",
        "fixed_ip_address": "The address that it leads to.",
        "router_id": "The router that it leads through.",
        "tenant_id": "The project that owns it.",
    }
    renamed = {"floating_subnet": "subnet_id"}
    unset = {"port_id": None, "dns_name": "", "dns_domain": ""}
    example = """
        port: {type: OS::Neutron::Port, properties: {network: {get_param: network}}}
        it:
          type: OS::Neutron::FloatingIP
          properties: {floating_network: {get_param: external_network}}
    """
    example_change = {"port_id": {"get_resource": "port"}}

    def validate(self, properties: Properties) -> None:
        super().validate(properties)
        if is_surely_set(properties, "fixed_ip_address") and not properties.get("port_id"):
            what = "'fixed_ip_address' means nothing without 'port_id'."
            raise Unacceptable(what, "Add the port.", at="fixed_ip_address")

    def claims(self, properties: Properties) -> Iterable[Claim]:
        address = map(properties.get, ("floating_network", "floating_ip_address"))
        yield Claim("address", tuple(address))
        end = properties.get("port_id"), properties.get("fixed_ip_address", "")
        yield Claim("port", (self.name, *end), is_released=True)

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        address = old.get("floating_ip_address")
        return bool(address) and address == new.get("floating_ip_address")

    def fields(self, target: Target, names: Collection[str]) -> Json:
        is_moved = not set(_END).isdisjoint(names)
        return super().fields(target, {*names, *_END} if is_moved else names)

    def update(self, target: Target) -> Seen | None:
        left = servers_behind(target, self.get(target))
        return update_result(super().update(target), left)

    def release(self, target: Target) -> Seen | None:
        """Detach from the port for the replacement, since a fixed address can have only one
        floating IP.
        """
        if target.properties.get("port_id"):
            with suppress(NotFound):
                self.put(target, DETACHED)
        return Seen()

    def restore(self, target: Target) -> Seen | None:
        if target.properties.get("port_id"):
            self.put(target, self.fields(target, _END))
        return self.observe(target)


class NovaFloatingIP(_FloatingIP):
    """The older form of OS::Neutron::FloatingIP."""

    name = "OS::Nova::FloatingIP"
    properties = {
        "pool": String(
            "An external network's name or id. By default, the only one.",
            refers_to="external_network",
            shown_as=["floating_network_id"],
        )
    }
    attributes = {"ip": "The address.", "pool": "Its external network."}
    renamed = {"pool": "floating_network_id"}
    example = "it: {type: OS::Nova::FloatingIP, properties: {pool: {get_param: external_network}}}"

    def fields(self, target: Target, names: Collection[str]) -> Json:
        usual = not (target.id or target.properties.get("pool"))
        network = {"floating_network_id": _only_external_network(target)} if usual else {}
        return super().fields(target, names) | network

    def more_attributes(self, target: Target, shown: Json) -> Json:
        own = {"ip": shown["floating_ip_address"], "pool": shown["floating_network_id"]}
        return super().more_attributes(target, shown) | own


def _only_external_network(target: Target) -> str:
    if len(ids := [str(it["id"]) for it in target.cloud.external_networks()]) != 1:
        raise CloudError(f"The cloud has {len(ids)} external networks, so 'pool' must name one.")
    return ids[0]
