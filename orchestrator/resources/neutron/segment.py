from collections.abc import Collection, Iterable

from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Claim, Properties, Target
from ..contract.protocols import AltersOthers
from ..rest import InText
from ..schema import Integer, String
from .base import NeutronType
from .network import NETWORK_TYPES, check_segment, is_same_segment, segment_claim
from .values import DESCRIPTION, NAME

LAST_VLAN = 4094


class Segment(NeutronType, AltersOthers):
    """One layer 2 part of a routed network. Most clouds let only administrators make it."""

    name = "OS::Neutron::Segment"
    path, envelope = "/segments", "segment"
    marker = InText("description")
    findable_as, is_admin_only = "segment", True
    properties = {
        "name": NAME,
        "description": DESCRIPTION,
        "network": String("A network's name or id.", required=True, refers_to="network"),
        "network_type": String("How it is carried.", required=True, choices=tuple(NETWORK_TYPES)),
        "physical_network": String("The physical network that carries it."),
        "segmentation_id": Integer(
            "Its VLAN's or tunnel's number.", min=1, shown_as=["segmentation_id"]
        ),
    }
    unset = {"description": ""}
    example = """
        net: {type: OS::Neutron::Net}
        it:
          type: OS::Neutron::Segment
          properties: {network: {get_resource: net}, network_type: vxlan}
    """
    example_change = {"name": "rack-1"}

    def validate(self, properties: Properties) -> None:
        check_segment(properties)
        if (kind := properties["network_type"]) in ("flat", "vlan"):
            for name in NETWORK_TYPES[kind]:
                if not properties.get(name):
                    what = f"A {kind} segment needs '{name}'."
                    raise Unacceptable(what, "Add it.", at="network_type")
        if kind == "vlan" and is_known(vlan := properties["segmentation_id"]) and vlan > LAST_VLAN:
            what = f"A VLAN's number is at most {LAST_VLAN}."
            raise Unacceptable(what, "Correct it.", at="segmentation_id")

    def claims(self, properties: Properties) -> Iterable[Claim]:
        yield segment_claim(properties)

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return is_same_segment(old, new)

    def altered_ids(self, target: Target) -> Collection[str]:
        return [it] if (it := target.attributes.get("show", {}).get("network_id")) else []
