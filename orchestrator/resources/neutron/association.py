"""Points a floating IP that exists at a port or a server."""

from abc import abstractmethod
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar
from uuid import NAMESPACE_OID, uuid5

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import NotFound
from orchestrator.language.values import is_known, is_unknown, reveal

from ..base import Phase, Properties, Seen, Site, Target
from ..contract.protocols import AltersOthers, DeletesBeforeReplace, DerivesProperties
from ..schema import String
from .base import Link, list_ports, ports_among
from .floating_ip import (
    DETACHED,
    FIXED_IP,
    delete_result,
    floating_ip,
    point,
    servers_behind,
    update_result,
)
from .values import filled

_FLOATING_IP = String(
    "A floating IP's id or address.", required=True, in_place=True, refers_to="ip"
)


class _Association(Link, AltersOthers, DeletesBeforeReplace):
    """A floating IP association.

    It stores the floating IP and port that it joined as an attribute, since an update overwrites
    the properties before it runs.
    """

    sides: ClassVar[tuple[str, str]]
    """The names of the properties for the floating IP and for its port or server."""
    awaits = ("routes",)

    @abstractmethod
    def ends(self, target: Target) -> list[Json]:
        """The candidate ports and fixed addresses for the floating IP, best first."""

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return True

    def altered_ids(self, target: Target) -> Collection[str]:
        joined = target.attributes.get("joined")
        return [joined["id"], *target.attributes["servers"]] if joined else []

    def identify(self, target: Target) -> str:
        return str(uuid5(NAMESPACE_OID, " ".join(target.properties[it] for it in self.sides)))

    def create(self, target: Target) -> Seen:
        self._join(target)
        return Seen(Phase.BUSY, self.identify(target))

    def observe(self, target: Target) -> Seen | None:
        if not (floating := self._joined(target)):
            return None
        joined = {name: floating[name] for name in ("id", "port_id")}
        attributes = {"joined": joined, "servers": servers_behind(target, floating)}
        return Seen(id=target.id, attributes=attributes)

    def update(self, target: Target) -> Seen | None:
        left = servers_behind(target, old := self._joined(target))
        if old and old["id"] != self._floating_id(target):
            point(target, old["id"], DETACHED)
        self._join(target)
        return update_result(self.observe(replace(target, attributes={})), left)

    def delete(self, target: Target) -> Seen | None:
        left = servers_behind(target, floating := self._joined(target))
        if floating:
            point(target, floating["id"], DETACHED)
        return delete_result(target, left)

    def _floating_id(self, target: Target) -> str:
        return target.cloud.id_of("ip", target.properties[self.sides[0]])

    def _join(self, target: Target) -> None:
        floating_id, (*others, last) = self._floating_id(target), self.ends(target)
        for end in others:
            with suppress(NotFound):  # no router connects that port
                return point(target, floating_id, end)
        return point(target, floating_id, last)

    def _joined(self, target: Target) -> Json | None:
        """The floating IP, if it still points at the port that this resource gave it."""
        if noted := target.attributes.get("joined"):
            floating = floating_ip(target, noted["id"])
            if floating and floating["port_id"] == noted["port_id"]:
                return floating
            # During an update, the cloud may be ahead of the stored attribute.
            if not target.changed:
                return None
        with suppress(NotFound):
            floating = floating_ip(target, self._floating_id(target))
            if floating and floating["port_id"] in (end["port_id"] for end in self.ends(target)):
                return floating
        return None


class FloatingIPAssociation(_Association):
    """Points a floating IP at a port."""

    name = "OS::Neutron::FloatingIPAssociation"
    sides = ("floatingip_id", "port_id")
    properties = {
        "floatingip_id": _FLOATING_IP,
        "port_id": String("A port's name or id.", required=True, in_place=True, refers_to="port"),
        "fixed_ip_address": FIXED_IP,
    }
    example = """
        port: {type: OS::Neutron::Port, properties: {network: {get_param: network}}}
        other: {type: OS::Neutron::Port, properties: {network: {get_param: network}}}
        ip:
          type: OS::Neutron::FloatingIP
          properties: {floating_network: {get_param: external_network}}
        it:
          type: OS::Neutron::FloatingIPAssociation
          properties: {floatingip_id: {get_resource: ip}, port_id: {get_resource: port}}
    """
    example_change = {"port_id": {"get_resource": "other"}}

    def ends(self, target: Target) -> list[Json]:
        port_id = target.cloud.id_of("port", target.properties["port_id"])
        address = target.properties.get("fixed_ip_address")
        return [filled({"port_id": port_id, "fixed_ip_address": address})]


class NovaFloatingIPAssociation(_Association, DerivesProperties):
    """Points a floating IP at the first of a server's IPv4 addresses that it can reach."""

    name = "OS::Nova::FloatingIPAssociation"
    sides = ("floating_ip", "server_id")
    properties = {
        "floating_ip": _FLOATING_IP,
        "server_id": String(
            "A server's name or id.", required=True, in_place=True, refers_to="server"
        ),
    }
    example = """
        server:
          type: OS::Nova::Server
          properties:
            image: {get_param: image}
            flavor: {get_param: flavor}
            networks: [{network: {get_param: network}}]
        ip: {type: OS::Nova::FloatingIP, properties: {pool: {get_param: external_network}}}
        other: {type: OS::Nova::FloatingIP, properties: {pool: {get_param: external_network}}}
        it:
          type: OS::Nova::FloatingIPAssociation
          properties: {floating_ip: {get_resource: ip}, server_id: {get_resource: server}}
    """
    example_change = {"floating_ip": {"get_resource": "other"}}

    def derive(self, properties: Properties, site: Site) -> Properties:
        """Track the server's ports: an in-place update may remove the one with the floating IP."""
        server_id = reveal(properties["server_id"])
        known = reveal(site.attributes_of(server_id)) if is_known(server_id) else {}
        if is_unknown(known):
            return {"server_ports": known}
        return {"server_ports": ports_among(known.get("addresses", {}))}

    def ends(self, target: Target) -> list[Json]:
        server_id = target.cloud.id_of("server", target.properties["server_id"])
        ends = [
            {"port_id": port["id"], "fixed_ip_address": address["ip_address"]}
            for port in list_ports(target, device_id=server_id)
            for address in port["fixed_ips"]
            if ":" not in address["ip_address"]
        ]
        if not ends:
            raise NotFound(f"The server {server_id} has no IPv4 address.")
        return ends
