"""QoS policies and their rules."""

from collections.abc import Collection
from typing import ClassVar

from ..base import Target
from ..contract.protocols import AltersOthers
from ..rest import NoMarker
from ..schema import Boolean, Ignored, Integer, String
from .base import NeutronType
from .values import DESCRIPTION, NAME, OWNER

_OF_POLICY = {
    "policy": String("A QoS policy's name or id.", required=True, refers_to="qos_policy"),
    "tenant_id": Ignored("A rule belongs to the project of its policy."),
}
_DSCP_MARKS = (0, *range(8, 42, 2), 46, 48, 56)


def _direction(*others: str) -> String:
    choices = ("egress", "ingress", *others)
    return String("As the server sees it.", choices=choices, default="egress", in_place=True)


def _example(name: str, setting: str) -> str:
    return f"""
        policy: {{type: OS::Neutron::QoSPolicy}}
        it: {{type: {name}, properties: {{policy: {{get_resource: policy}}, {setting}}}}}
    """


class QoSPolicy(NeutronType):
    """A set of rules for the traffic of the networks and ports that name it."""

    name = "OS::Neutron::QoSPolicy"
    path, envelope = "/qos/policies", "policy"
    findable_as, is_admin_only = "qos_policy", True
    properties = {
        "name": NAME,
        "description": DESCRIPTION,
        "shared": Boolean("Whether all projects may use it.", default=False, in_place=True),
        "tenant_id": OWNER,
    }
    attributes = {"rules": "Its rules."}
    unset = {"description": ""}
    example = "it: {type: OS::Neutron::QoSPolicy}"
    example_change = {"name": "bronze", "description": "For batch jobs"}


class _Rule(NeutronType, AltersOthers):
    marker, is_admin_only = NoMarker(), True
    unique: ClassVar[Collection[str]] = ("policy", "direction")

    def altered_ids(self, target: Target) -> Collection[str]:
        return [it] if (it := target.attributes.get("show", {}).get("policy_id")) else []


class QoSBandwidthLimitRule(_Rule):
    """Caps the bandwidth of each port that has its policy."""

    name = "OS::Neutron::QoSBandwidthLimitRule"
    path, envelope = "/qos/policies/{policy}/bandwidth_limit_rules", "bandwidth_limit_rule"
    properties = {
        "max_kbps": Integer("In kilobits a second.", required=True, min=0, in_place=True),
        "max_burst_kbps": Integer("A burst, in kilobits.", default=0, min=0, in_place=True),
        "direction": _direction(),
        **_OF_POLICY,
    }
    example = _example(name, "max_kbps: 1000")
    example_change = {"max_kbps": 2000}


class QoSDscpMarkingRule(_Rule):
    """Marks the packets that leave each port that has its policy."""

    name = "OS::Neutron::QoSDscpMarkingRule"
    path, envelope = "/qos/policies/{policy}/dscp_marking_rules", "dscp_marking_rule"
    properties = {
        "dscp_mark": Integer("The mark.", required=True, choices=_DSCP_MARKS, in_place=True),
        **_OF_POLICY,
    }
    unique = ("policy",)
    example = _example(name, "dscp_mark: 16")
    example_change = {"dscp_mark": 0}


class QoSMinimumBandwidthRule(_Rule):
    """Guarantees bandwidth to each port that has its policy."""

    name = "OS::Neutron::QoSMinimumBandwidthRule"
    path, envelope = "/qos/policies/{policy}/minimum_bandwidth_rules", "minimum_bandwidth_rule"
    properties = {
        "min_kbps": Integer("In kilobits a second.", required=True, min=0, in_place=True),
        "direction": _direction(),
        **_OF_POLICY,
    }
    example = _example(name, "min_kbps: 1000")
    example_change = {"min_kbps": 2000}


class QoSMinimumPacketRateRule(_Rule):
    """Guarantees a packet rate to each port that has its policy."""

    name = "OS::Neutron::QoSMinimumPacketRateRule"
    path, envelope = "/qos/policies/{policy}/minimum_packet_rate_rules", "minimum_packet_rate_rule"
    properties = {
        "min_kpps": Integer("In 1,000 packets a second.", required=True, min=0, in_place=True),
        "direction": _direction("any"),
        **_OF_POLICY,
    }
    example = _example(name, "min_kpps: 10")
    example_change = {"min_kpps": 20}
