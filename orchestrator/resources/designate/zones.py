from collections.abc import Collection
from dataclasses import replace

from orchestrator.cloud.client import Json
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Properties, Seen, Target
from ..schema import DomainName, List, Map, String
from .base import COMMON, DesignateType

DEFAULT_TTL = 3600
"""Designate's default, unless an operator has changed it."""
_USUAL_TTL = "usual_ttl"
_RECORD_TYPES = (
    *("A", "AAAA", "CAA", "CERT", "CNAME", "MX", "NAPTR"),
    *("NS", "PTR", "SOA", "SPF", "SRV", "SSHFP", "TXT"),
)


class Zone(DesignateType):
    """A DNS zone: Designate's own, or copied from other name servers."""

    name = "OS::Designate::Zone"
    path, update_method = "/zones", "PATCH"
    findable_as = "zone"
    properties = {
        "name": DomainName("Its domain, with the final dot.", required=True),
        "type": String("Who holds its data.", choices=("PRIMARY", "SECONDARY"), default="PRIMARY"),
        "email": String("For a primary zone: its keeper's address.", in_place=True),
        "primaries": List(
            "For a secondary zone: the servers to copy it from.",
            of=String(),
            formerly="masters",
            in_place=True,
        ),
        "attributes": Map("What Designate's scheduler picks a pool by."),
        **COMMON,
    }
    attributes = {"serial": "Its serial number."}
    renamed = {"primaries": "masters"}
    holds_data = "DNS zone"
    unique = ("name",)
    example = """
        it: {type: OS::Designate::Zone, properties: {name: shop.example., email: dns@shop.example}}
    """
    example_change = {"ttl": 600, "email": "ops@shop.example", "description": "The shop"}

    def validate(self, properties: Properties) -> None:
        if is_known(kind := properties["type"]):
            needed = "email" if kind == "PRIMARY" else "primaries"
            if not properties.get(needed):
                raise Unacceptable(f"A {kind} zone needs '{needed}'.", "Add it.")

    def fields(self, target: Target, names: Collection[str]) -> Json:
        wanted = target.properties
        fields = super().fields(target, set(names) - _unused(wanted))
        if "masters" in fields:
            fields["masters"] = _without_usual_port(fields["masters"])
        if "ttl" in fields and "ttl" not in wanted:
            fields["ttl"] = target.attributes.get(_USUAL_TTL, DEFAULT_TTL)
        return fields

    def expected_properties(self, target: Target) -> Properties:
        expected = super().expected_properties(target)
        expected["primaries"] = _without_usual_port(expected["primaries"] or [])
        return {name: it for name, it in expected.items() if name not in _unused(expected)}

    def create(self, target: Target) -> Seen:
        """Create the zone and store its default TTL, which Designate can neither report nor reset
        to.
        """
        seen = super().create(target)
        made = dict(seen.attributes or {})
        usual = {} if "ttl" in target.properties else {_USUAL_TTL: made["show"]["ttl"]}
        return replace(seen, attributes=made | usual)


def _unused(zone: Properties) -> set[str]:
    return {"email", "ttl"} if zone["type"] == "SECONDARY" else {"primaries"}


def _without_usual_port(servers: list[str]) -> list[str]:
    """As Designate shows them."""
    return [it.removesuffix(":53") for it in servers]


class RecordSet(DesignateType):
    """The DNS records of one name and type."""

    name = "OS::Designate::RecordSet"
    path = "/zones/{zone}/recordsets"
    properties = {
        "zone": String("The name or id of its zone.", required=True, refers_to="zone"),
        "name": DomainName("Without a final dot, the zone's name is appended."),
        "type": String("The type of its records.", required=True, choices=_RECORD_TYPES),
        "records": List(
            "The data of each.", of=String(), required=True, in_place=True, is_set=True
        ),
        **COMMON,
    }
    unique = ("zone", "name", "type")
    example = """
        zone: {type: OS::Designate::Zone, properties: {name: web.example., email: dns@web.example}}
        it:
          type: OS::Designate::RecordSet
          properties: {zone: {get_resource: zone}, name: www, type: A, records: [192.0.2.1]}
    """
    example_change = {"records": ["192.0.2.3", "192.0.2.2"], "ttl": 60}

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        """Whether the two sets clash: a name can have one set of each type, or a single CNAME."""
        short, long = sorted((it.get("name", "").lower() for it in (old, new)), key=len)
        is_namesake = short == long or (long.endswith(".") and long.startswith(f"{short}."))
        types = {old["type"], new["type"]}
        return bool(short) and is_namesake and (len(types) == 1 or "CNAME" in types)

    def fields(self, target: Target, names: Collection[str]) -> Json:
        fields = super().fields(target, names)
        if "name" in fields and not fields["name"].endswith("."):
            fields["name"] += "." + target.cloud.find("zone", target.properties["zone"])["name"]
        if "records" in fields:
            fields["records"] = list(dict.fromkeys(fields["records"]))
        return fields

    def properties_in(self, shown: Json) -> Properties:
        """Leave out the name, which cannot change, and which a template may write in short."""
        return {key: it for key, it in super().properties_in(shown).items() if key != "name"}
