from collections.abc import Collection, Iterable
from typing import Any

from orchestrator.cloud.client import Json

from ..base import Claim, Phase, Properties, Seen, Target, adding
from ..schema import Boolean, Integer, List, Map, String
from .base import NeutronType
from .values import DESCRIPTION, NAME

_SUB_PORT = {
    "port": String("A port's name or id.", required=True, refers_to="port"),
    "segmentation_type": String(required=True, choices=("vlan",)),
    "segmentation_id": Integer("Its VLAN's number.", required=True, min=1, max=4094),
}
_NAMED = "named_sub_ports"
"""The attribute that stores the ids of the subports that the template has named."""


class Trunk(NeutronType):
    """Carries other ports' traffic through one port of a server, each on a VLAN of its own."""

    name = "OS::Neutron::Trunk"
    path, envelope = "/trunks", "trunk"
    findable_as = "trunk"
    properties = {
        "name": NAME,
        "description": DESCRIPTION,
        "port": String("The parent port's name or id.", required=True, refers_to="port"),
        "sub_ports": List(
            "The ports that it carries.", of=Map(fields=_SUB_PORT), in_place=True, is_set=True
        ),
        "admin_state_up": Boolean("Whether its subports may change.", implied=True, in_place=True),
    }
    attributes = {"port_id": "The parent port. A server that reads this waits for the trunk."}
    unset = {"description": "", "admin_state_up": True}
    example = """
        parent: {type: OS::Neutron::Port, properties: {network: {get_param: network}}}
        child: {type: OS::Neutron::Port, properties: {network: {get_param: network}}}
        it: {type: OS::Neutron::Trunk, properties: {port: {get_resource: parent}}}
    """
    example_change = {
        "sub_ports": [
            {"port": {"get_resource": "child"}, "segmentation_type": "vlan", "segmentation_id": 7}
        ]
    }

    def claims(self, properties: Properties) -> Iterable[Claim]:
        return [Claim("port", (self.name, it)) for it in _ports_named(properties)]

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        """Whether the two share a port, which can be in only one trunk."""
        return any(it in _ports_named(new) for it in _ports_named(old))

    def fields(self, target: Target, names: Collection[str]) -> Json:
        fields = super().fields(target, {*names} - {"sub_ports"})
        is_created = not target.id and "sub_ports" in names
        return fields | ({"sub_ports": _sub_ports(target)} if is_created else {})

    def more_attributes(self, target: Target, shown: Json) -> Json:
        return {} if _NAMED in target.attributes else _named(target)

    def read_back(self, shown: Json, target: Target) -> Properties:
        """Leave out the subports that others have added, as Kuryr does for each pod."""
        named = target.attributes.get(_NAMED)
        ours = [it for it in shown["sub_ports"] if named is None or it["port_id"] in named]
        return super().read_back(shown | {"sub_ports": ours}, target)

    def update(self, target: Target) -> Seen | None:
        if "sub_ports" not in target.changed or (trunk := self.get(target)) is None:
            return super().update(target)
        wanted, named = _sub_ports(target), target.attributes.get(_NAMED, [])
        if not (ids := {it["port_id"] for it in wanted}) <= {*named}:  # on record before they join
            attributes = {_NAMED: sorted({*named, *ids})}
            return Seen(Phase.BUSY, detail="Changing its subports", attributes=attributes)
        ours = [it for it in trunk["sub_ports"] if it["port_id"] in named]
        steps = {
            "remove": [{"port_id": it["port_id"]} for it in ours if it not in wanted],
            "add": [it for it in wanted if it not in ours],
        }
        source = trunk if "admin_state_up" in target.kept else target.properties
        self._unlock(target, trunk)
        try:
            for verb, ports in steps.items():
                if ports:
                    path = f"{self.object_path(target)}/{verb}_subports"
                    self.api(target).put(path, {"sub_ports": ports})
        finally:
            if source.get("admin_state_up") is False:
                self.put(target, {"admin_state_up": False})
        return adding(super().update(target), **_named(target))

    def delete(self, target: Target) -> Seen | None:
        if trunk := self.get(target):
            self._unlock(target, trunk)
        return super().delete(target)

    def _unlock(self, target: Target, trunk: Json) -> None:
        """Neutron neither deletes a disabled trunk nor changes its subports."""
        if not trunk["admin_state_up"]:
            self.put(target, {"admin_state_up": True})


def _ports_named(properties: Properties) -> list[Any]:
    return [it.get("port") for it in (properties, *properties.get("sub_ports", ()))]


def _sub_ports(target: Target) -> list[Json]:
    return [
        {
            "port_id": target.cloud.id_of("port", it["port"]),
            "segmentation_type": it["segmentation_type"],
            "segmentation_id": it["segmentation_id"],
        }
        for it in target.properties.get("sub_ports", ())
    ]


def _named(target: Target) -> Json:
    return {_NAMED: sorted(it["port_id"] for it in _sub_ports(target))}
