"""Base classes for Neutron's types.

Objects carry the token in their description; links have none.
"""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError, Conflict, NotFound
from orchestrator.cloud.listings import Listable
from orchestrator.language.problems import Unacceptable

from ..base import CloudType, Phase, Properties, Seen, Target, adding
from ..contract.protocols import (
    Association,
    Blocker,
    Prepares,
    ReportsBlockers,
    Restamps,
)
from ..rest import InText, RestType
from ..rest.markers import Marker
from .defaults import USUAL, without_usual

LONGEST_FILTER = 50
"""The most ids to put in a query filter. More would make the URL too long."""
MOST_BLOCKERS_NAMED = 3
PORTS_OF_DEVICES = Listable("network", "/ports", "ports", by="device_id")
_OVERRIDDEN = "before_value_specs"


class NeutronType(RestType, Prepares, Restamps):
    """A Neutron object. It may have the properties `tags` and `value_specs`."""

    service, service_name = "network", "Neutron"
    synchronous = True
    marker: ClassVar[Marker] = InText("description", filter="exact")
    states = {"BUILD": Phase.BUSY, "ERROR": Phase.FAILED, "DEGRADED": Phase.FAILED}
    null_resets = False

    def validate(self, properties: Properties) -> None:
        if isinstance(specs := properties.get("value_specs"), dict):
            for name in sorted(specs.keys() & {"shared", "tenant_id", *self.properties}):
                advice = "Set it as a property." if name in self.properties else "Remove it."
                raise Unacceptable(f"'value_specs' cannot set '{name}'.", advice, at="value_specs")

    def prepare(self, target: Target) -> Mapping[str, Any]:
        specs = target.properties.get("value_specs")
        return {"value_specs": specs or {}} if specs or "value_specs" in target.attributes else {}

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        return adding(super().adopt(target, data), **self.prepare(target))

    def fields_to_create(self, target: Target) -> Json:
        return without_usual(super().fields_to_create(target))

    def stamped(self, target: Target) -> Any:
        if written := target.properties.get("value_specs", {}).get(self.marker.field):
            return self.marker.stamp(written, target)
        return super().stamped(target)

    def status(self, shown: Json) -> str:
        return str(shown.get("status", "ACTIVE"))

    def describe(self, shown: Json, phase: Phase) -> str:
        return f"The {self.envelope} is in {self.status(shown)}."

    def listed_as(self, physical_id: str) -> Sequence[tuple[Listable, str]]:
        if self.parents or not self.is_listed_in_full:
            return ()
        return [(Listable(self.service, self.path, self.listing_key), physical_id)]

    def listing_query(self, targets: Sequence[Target]) -> Json:
        return among("id", {it.id for it in targets})

    def read_back(self, shown: Json, target: Target) -> Properties:
        found = super().read_back(shown, target)
        if "value_specs" in self.properties:  # a field that Neutron does not show counts as set
            specs = target.properties.get("value_specs", {})
            found["value_specs"] = {key: shown.get(key, it) for key, it in specs.items()}
        return found

    def restamp(self, target: Target) -> None:
        if field := self.marker.field:
            self.put(target, {field: self.marker.stamp(target.attributes["show"][field], target)})

    def update(self, target: Target) -> Seen | None:
        if fields := self.fields_to_update(target):
            self.put(target, fields)
        if "tags" in target.changed:
            tags = list(dict.fromkeys(filter(None, target.properties.get("tags", ()))))
            self.api(target).put(f"{self.object_path(target)}/tags", {"tags": tags})
        return adding(self.observe(target), **self.prepare(target), **_overridden(target))

    def fields(self, target: Target, names: Collection[str]) -> Json:
        wanted, fields = (
            target.properties,
            super().fields(target, {*names} - {"tags", "value_specs"}),
        )
        if "value_specs" in names:
            # Many of these fields can be set only once, so unchanged ones are not resent.
            sent = target.attributes.get("value_specs", {}) if target.id else {}
            if "value_specs" in target.drifted:
                present = self.tidy(self.get(target) or {}, target)
                sent = {key: present.get(key, it) for key, it in sent.items()}
            specs = wanted.get("value_specs", {})
            former = {**USUAL, "mtu": 0, **target.attributes.get(_OVERRIDDEN, {})}
            fields = {key: former.get(key) for key in sent.keys() - specs.keys()} | fields
            fields |= {key: it for key, it in specs.items() if (key, it) not in sent.items()}
        return fields


class UsedByPorts(NeutronType, ReportsBlockers):
    """A Neutron object that cannot be deleted while ports use it."""

    @abstractmethod
    def blocking_ports(self, target: Target) -> Iterable[Json]:
        """The ports that use the object. Neutron's refusal of a delete does not name them."""

    def delete(self, target: Target) -> Seen | None:
        try:
            return super().delete(target)
        except Conflict as error:
            if not (blockers := [it.title for it in self.blockers(target)]):
                raise
            named, others = blockers[:MOST_BLOCKERS_NAMED], blockers[MOST_BLOCKERS_NAMED:]
            who = ", ".join(named) + (f" and {len(others)} more" if others else "")
            raise Conflict(f"It is in use by {who}. {error}", status=error.status) from None

    def blockers(self, target: Target) -> list[Blocker]:
        """The ports that block a delete.

        Octavia's port has "lb-" and its balancer's id as device.
        """
        ports = self.blocking_ports(target)
        return [
            Blocker(_title(it), (it["id"], it["device_id"].removeprefix("lb-") or it["id"]))
            for it in ports
        ]


class Link(CloudType, Association):
    """A connection between objects.

    Its id is built from theirs, so it needs no token to be found.
    """

    service_name = "Neutron"
    synchronous = True

    @abstractmethod
    def identify(self, target: Target) -> str:
        """The id of the link that the properties ask for."""

    def find(self, target: Target) -> list[str]:
        with suppress(NotFound):
            if self.observe(replace(target, id=(wanted := self.identify(target)))):
                return [wanted]
        return []

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        """Find the link by its properties.

        Heat's id for it is only a row number in Heat's database.
        """
        if not (found := self.find(target)):
            raise CloudError("What its properties name is not joined in the cloud.")
        return super().adopt(replace(target, id=found[0]), data)


def among(field: str, ids: Collection[str]) -> Json:
    """The filter for a listing that must hold these ids, and may hold others."""
    return {field: sorted(ids)} if len(ids) <= LONGEST_FILTER else {}


def list_ports(target: Target, **query: Any) -> list[Json]:
    return list(target.cloud.network.list("/ports", "ports", **query))


def ports_among(addresses: Mapping[str, list[Json]]) -> list[str]:
    """The port ids in a server's `addresses` attribute."""
    return sorted({it["port"] for found in addresses.values() for it in found if it["port"]})


def place_on_agents(target: Target, kind: str, noun: str, wanted: Collection[str]) -> None:
    """Schedule a network or router on exactly these DHCP or L3 agents."""
    neutron = target.cloud.network
    hosts = {it["id"] for it in neutron.get(f"/{noun}s/{target.id}/{kind}-agents")["agents"]}
    for agent in sorted(hosts.difference(wanted)):
        neutron.delete(f"/agents/{agent}/{kind}-{noun}s/{target.id}")
    for agent in sorted(set(wanted) - hosts - {""}):
        neutron.post(f"/agents/{agent}/{kind}-{noun}s", {f"{noun}_id": target.id})


def bears_token(shown: Json) -> bool:
    return Target.is_token((shown.get("description") or "").rpartition(" ")[2])


def unmarked(shown: Json) -> Json:
    if not bears_token(shown):
        return shown
    return shown | {"description": Target.unstamped(shown["description"])}


def _overridden(target: Target) -> Json:
    """Store the values that `value_specs` overrides, to restore them when a key is removed."""
    known, specs = target.attributes, target.properties.get("value_specs", {})
    shown, sent = known.get("show", {}), known.get("value_specs", {})
    newly = {key: shown[key] for key in specs if key in shown and key not in sent}
    return {_OVERRIDDEN: known.get(_OVERRIDDEN, {}) | newly} if newly else {}


def _title(port: Json) -> str:
    name = f"'{port['name']}' ({port['id']})" if port["name"] else port["id"]
    owner = f" of {port['device_owner']} {port['device_id']}" if port["device_id"] else ""
    return f"the port {name}{owner}"
