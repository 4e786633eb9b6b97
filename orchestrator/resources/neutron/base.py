"""Base classes for Neutron's types.

Objects carry the token in their description; links have none.
"""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from ipaddress import ip_network
from typing import Any, ClassVar

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError, Conflict, NotFound
from orchestrator.language.problems import Unacceptable

from ..base import CloudType, Phase, Properties, Seen, Target, adding
from ..contract.protocols import (
    Association,
    Blocker,
    ComparesProperties,
    DetectsDrift,
    Prepares,
    ReportsBlockers,
    Restamps,
)
from ..differences import Difference, Drift, broken
from .defaults import USUAL, without_usual

LONGEST_DESCRIPTION = 255
LONGEST_FILTER = 50
"""The most ids to put in a query filter. More would make the URL too long."""
MOST_BLOCKERS_NAMED = 3
_OVERRIDDEN = "before_value_specs"
_PHASES = {"BUILD": Phase.BUSY, "ERROR": Phase.FAILED, "DEGRADED": Phase.FAILED}


class NeutronType(CloudType, ComparesProperties, DetectsDrift, Prepares, Restamps):
    """A Neutron object.

    Each property is sent as the field of the same name, unless `renamed`, `unset` or `unsent` says
    otherwise.
    """

    synchronous = True
    service_name = "Neutron"
    noun: ClassVar[str]
    renamed: ClassVar[Mapping[str, str]] = {}
    unset: ClassVar[Mapping[str, Any]] = {}
    """What is sent when a template stops setting a property that has no default."""
    unsent: ClassVar[Collection[str]] = ()
    """The properties that are not fields, or that the type's own `fields` method handles."""

    @property
    def path(self) -> str:
        return f"/{self.noun.replace('_', '-')}s"

    @cached_property
    def references(self) -> Mapping[str, str]:
        """The kind of object that each reference property names.

        Such a property is sent as an id.
        """
        kinds = {name: getattr(it, "refers_to", "") for name, it in self.properties.items()}
        return {name: kind for name, kind in kinds.items() if kind}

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

    def create(self, target: Target) -> Seen:
        names = {*target.properties, *({"name"} & self.properties.keys())}
        fields = without_usual(self.fields(target, names)) | {"description": _description(target)}
        made = target.cloud.network.post(self.path, {self.noun: fields})[self.noun]
        return Seen(Phase.BUSY, made["id"])

    def find(self, target: Target) -> list[str]:
        marked = _description(target)
        found = target.cloud.network.list(self.path, f"{self.noun}s", description=marked)
        return [it["id"] for it in found if it["description"] == marked]

    def differing_properties(self, target: Target) -> Collection[str]:
        shown, unmet = target.attributes["show"], []
        for name, value in target.properties.items():
            if value in ("", []) or (field := self.renamed.get(name, name)) not in shown:
                continue
            with suppress(NotFound):  # the named object has since been renamed
                if name in self.references and value != shown[field]:
                    is_met = target.cloud.id_of(self.references[name], value) == shown[field]
                elif name == "description":
                    is_met = _marked(value, target) == _marked(shown[field], target)
                else:
                    is_met = name in self.unsent or _may_be(value, shown[field])
                unmet += [] if is_met else [name]
        return unmet

    def restamp(self, target: Target) -> None:
        self.put(target, {"description": _marked(target.attributes["show"]["description"], target)})

    def observe(self, target: Target) -> Seen | None:
        if (shown := self.get(target)) is None:
            return None
        attributes = {name: shown.get(name) for name in self.attributes}
        attributes |= {"show": unmarked(shown), **self.more_attributes(target, shown)}
        status = shown.get("status", "ACTIVE")
        detail = f"The {self.noun} is in {status}."
        return Seen(_PHASES.get(status, Phase.READY), shown["id"], detail, attributes)

    def detect_drift(self, targets: Sequence[Target]) -> Drift:
        ids = {it.id for it in targets}
        query = {"id": sorted(ids)} if len(ids) <= LONGEST_FILTER else {}
        listed = targets[0].cloud.network.list(self.path, f"{self.noun}s", **query)
        return {it["id"]: _differences(it) for it in listed if it["id"] in ids}

    def update(self, target: Target) -> Seen | None:
        if fields := self.fields(target, target.changed):
            if "description" in fields:
                fields["description"] = _description(target)
            self.put(target, fields)
        if "tags" in target.changed:
            tags = list(dict.fromkeys(filter(None, target.properties.get("tags", ()))))
            target.cloud.network.put(f"{self.path}/{target.id}/tags", {"tags": tags})
        return adding(self.observe(target), **self.prepare(target), **_overridden(target))

    def delete(self, target: Target) -> Seen | None:
        target.cloud.network.delete(f"{self.path}/{target.id}")
        return None

    def get(self, target: Target) -> Json | None:
        found = target.cloud.network.get_if_present(f"{self.path}/{target.id}")
        return found[self.noun] if found else None

    def put(self, target: Target, fields: Json) -> None:
        target.cloud.network.put(f"{self.path}/{target.id}", {self.noun: fields})

    def fields(self, target: Target, names: Collection[str]) -> Json:
        """Neutron's fields for these properties. In a create, `target.id` is empty."""
        wanted, fields = target.properties, {}
        for name in sorted(set(names) - {"tags", "value_specs", *self.unsent}):
            value = wanted.get(name, "")
            if name in self.references and (value or self.properties[name].required):
                value = target.cloud.id_of(self.references[name], value)
            elif value == "":
                if name != "name" and not (target.id and name in self.unset):
                    continue
                value = self.unset.get(name, target.name)
            elif isinstance(value, list):
                value = [item for item in value if item != ""]
            fields[self.renamed.get(name, name)] = value
        if "value_specs" in names:
            # Many of these fields can be set only once, so unchanged ones are not resent.
            sent = target.attributes.get("value_specs", {}) if target.id else {}
            specs = wanted.get("value_specs", {})
            former = {**USUAL, "mtu": 0, **target.attributes.get(_OVERRIDDEN, {})}
            fields = {key: former.get(key) for key in sent.keys() - specs.keys()} | fields
            fields |= {key: it for key, it in specs.items() if (key, it) not in sent.items()}
        return fields

    def more_attributes(self, target: Target, shown: Json) -> Json:
        return {}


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


def list_ports(target: Target, **query: str) -> list[Json]:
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


def _differences(shown: Json) -> list[Difference] | None:
    if (phase := _PHASES.get(shown.get("status", ""))) is Phase.BUSY:
        return None
    return [broken(shown["status"])] if phase is Phase.FAILED else []


def _overridden(target: Target) -> Json:
    """Store the values that `value_specs` overrides, to restore them when a key is removed."""
    known, specs = target.attributes, target.properties.get("value_specs", {})
    shown, sent = known.get("show", {}), known.get("value_specs", {})
    newly = {key: shown[key] for key in specs if key in shown and key not in sent}
    return {_OVERRIDDEN: known.get(_OVERRIDDEN, {}) | newly} if newly else {}


def _description(target: Target) -> str:
    wanted = target.properties
    written = wanted.get("description") or wanted.get("value_specs", {}).get("description")
    return _marked(written, target)


def _marked(description: Any, target: Target) -> str:
    return target.stamped(str(description or ""), LONGEST_DESCRIPTION)


def _may_be(written: Any, shown: Any) -> bool:
    """Whether Neutron's value could come from the written one.

    Neutron adds keys to maps, sorts some lists and normalises addresses.
    """
    if isinstance(written, list):
        held = shown or ()
        return all(any(_may_be(item, it) for it in held) for item in filter(None, written))
    if isinstance(written, dict):
        return True
    with suppress(ValueError):
        return ip_network(str(written), strict=False) == ip_network(str(shown), strict=False)
    return str(written).lower() == str(shown).lower()


def _title(port: Json) -> str:
    name = f"'{port['name']}' ({port['id']})" if port["name"] else port["id"]
    owner = f" of {port['device_owner']} {port['device_id']}" if port["device_id"] else ""
    return f"the port {name}{owner}"
