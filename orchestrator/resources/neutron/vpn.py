"""Site-to-site IPsec, by Neutron's VPNaaS."""

from collections.abc import Collection, Mapping
from itertools import product

from orchestrator.cloud.client import Json
from orchestrator.language.values import secret

from ..base import Phase, Properties, Target
from ..rest import InText
from ..schema import Integer, List, Map, Property, SecretString, String
from .base import NeutronType
from .routing import ROUTED_EXAMPLE
from .values import ADMIN_STATE, DESCRIPTION, NAME, Formatted

_AUTHENTICATION = ("sha1", "sha256", "sha384", "sha512", "aes-xcbc", "aes-cmac")
_AES_MODES = ("", "-ctr", *(f"-{mode}-{tag}" for mode in ("ccm", "gcm") for tag in (8, 12, 16)))
_ENCRYPTION = (
    "3des",
    *(f"aes-{bits}{mode}" for mode, bits in product(_AES_MODES, (128, 192, 256))),
)
_GROUPS = tuple(f"group{it}" for it in (2, 5, *range(14, 32)))
_LIFETIME = {
    "units": String(choices=("seconds", "kilobytes"), default="seconds"),
    "value": Integer(default=3600),
}
_DEAD_PEER_DETECTION = {
    "actions": String(
        choices=("clear", "disabled", "hold", "restart", "restart-by-peer"), default="hold"
    ),
    "interval": Integer("Seconds between probes.", default=30),
    "timeout": Integer("Seconds until the peer counts as dead.", default=120),
}
_LABELS = {"name": NAME, "description": DESCRIPTION}
_SERVICE_EXAMPLE = f"""{ROUTED_EXAMPLE}
        gateway:
          type: OS::Neutron::RouterGateway
          properties:
            router_id: {{get_resource: router}}
            network: {{get_param: external_network}}
        vpn:
          type: OS::Neutron::VPNService
          properties: {{router: {{get_resource: router}}, subnet: {{get_resource: subnet}}}}
"""
_CONNECTION_EXAMPLE = f"""{_SERVICE_EXAMPLE}
        ike: {{type: OS::Neutron::IKEPolicy, properties: {{auth_algorithm: sha256}}}}
        ipsec: {{type: OS::Neutron::IPsecPolicy, properties: {{auth_algorithm: sha256}}}}
        it:
          type: OS::Neutron::IPsecSiteConnection
          properties:
            vpnservice_id: {{get_resource: vpn}}
            ikepolicy_id: {{get_resource: ike}}
            ipsecpolicy_id: {{get_resource: ipsec}}
            peer_address: 192.0.2.1
            peer_id: 192.0.2.1
            peer_cidrs: [10.90.0.0/24]
            psk: correct-horse
            dpd: {{actions: restart}}
"""


def _defaults(fields: Mapping[str, Property]) -> Json:
    return {name: it.default for name, it in fields.items()}


def _algorithms(*, in_place: bool) -> dict[str, Property]:
    return {
        "auth_algorithm": String(
            "By default Neutron's choice: sha1, or sha256 on a newer cloud.",
            choices=_AUTHENTICATION,
            in_place=in_place,
            shown_as=["auth_algorithm"],
        ),
        "encryption_algorithm": String(
            "The cipher.", choices=_ENCRYPTION, default="aes-128", in_place=in_place
        ),
        "pfs": String(
            "The group for forward secrecy.", choices=_GROUPS, default="group5", in_place=in_place
        ),
        "lifetime": Map(
            "How long a key lasts.",
            fields=_LIFETIME,
            implied=_defaults(_LIFETIME),
            in_place=in_place,
        ),
    }


def _attributes(properties: dict[str, Property], **others: str) -> dict[str, str]:
    """An attribute for each property, and for the project."""
    echoed = {name: it.doc for name, it in properties.items()}
    return {**echoed, "tenant_id": "The project that owns it.", **others}


class _VpnType(NeutronType):
    marker = InText("description")
    unset = {"description": ""}


class VPNService(_VpnType):
    """Makes a router one end of VPN connections. Neutron lets it change only once it has one."""

    name = "OS::Neutron::VPNService"
    path, envelope = "/vpn/vpnservices", "vpnservice"
    findable_as = "vpn_service"
    properties = {
        **_LABELS,
        "admin_state_up": ADMIN_STATE,
        "router": String(
            "A router's name or id.", required=True, formerly="router_id", refers_to="router"
        ),
        "subnet": String(
            "The subnet that peers reach.", required=True, formerly="subnet_id", refers_to="subnet"
        ),
    }
    attributes = _attributes(
        {**_LABELS, "admin_state_up": ADMIN_STATE},
        router_id="Its router.",
        subnet_id="Its subnet.",
        status="PENDING_CREATE until it has a connection, then ACTIVE or DOWN.",
    )
    awaits = ("routes",)
    example = _SERVICE_EXAMPLE.replace(" vpn:", " it:")


class IKEPolicy(_VpnType):
    """How the two ends of a VPN connection agree on keys."""

    name = "OS::Neutron::IKEPolicy"
    path, envelope = "/vpn/ikepolicies", "ikepolicy"
    findable_as = "vpn_ike_policy"
    properties = {
        **_LABELS,
        **_algorithms(in_place=True),
        "ike_version": String("The protocol.", choices=("v1", "v2"), default="v1", in_place=True),
        "phase1_negotiation_mode": String("How it starts.", choices=("main",), default="main"),
    }
    attributes = _attributes(properties)
    unset = {"description": "", "lifetime": _defaults(_LIFETIME)}
    example = "it: {type: OS::Neutron::IKEPolicy, properties: {auth_algorithm: sha256}}"
    example_change = {"ike_version": "v2", "lifetime": {"value": 7200}}

    def fields(self, target: Target, names: Collection[str]) -> Json:
        fields = super().fields(target, names)
        if target.id and "auth_algorithm" in {*names} - fields.keys():
            aliases = [it["alias"] for it in self.api(target).get("/extensions")["extensions"]]
            fields["auth_algorithm"] = "sha256" if "vpn-no-sha1-3des" in aliases else "sha1"
        return fields


class IPsecPolicy(_VpnType):
    """How a VPN connection protects its packets."""

    name = "OS::Neutron::IPsecPolicy"
    path, envelope = "/vpn/ipsecpolicies", "ipsecpolicy"
    findable_as = "vpn_ipsec_policy"
    properties = {
        **_LABELS,
        **_algorithms(in_place=False),
        "transform_protocol": String(
            "The protocol.", choices=("esp", "ah", "ah-esp"), default="esp"
        ),
        "encapsulation_mode": String(
            "What it wraps.", choices=("tunnel", "transport"), default="tunnel"
        ),
    }
    attributes = _attributes(properties)
    example = "it: {type: OS::Neutron::IPsecPolicy, properties: {auth_algorithm: sha256}}"
    example_change = {"name": "strong"}


class IPsecSiteConnection(_VpnType):
    """A tunnel from a VPN service to another site."""

    name = "OS::Neutron::IPsecSiteConnection"
    path, envelope = "/vpn/ipsec-site-connections", "ipsec_site_connection"
    states = {
        **dict.fromkeys(("PENDING_CREATE", "PENDING_UPDATE"), Phase.BUSY),
        "ERROR": Phase.FAILED,
    }
    properties = {
        **_LABELS,
        "admin_state_up": ADMIN_STATE,
        "vpnservice_id": String("Its VPN service.", required=True, refers_to="vpn_service"),
        "ikepolicy_id": String("Its IKE policy.", required=True, refers_to="vpn_ike_policy"),
        "ipsecpolicy_id": String("Its IPsec policy.", required=True, refers_to="vpn_ipsec_policy"),
        "peer_address": String("The other end's address or DNS name.", required=True),
        "peer_id": String("The other end's identity.", required=True),
        "peer_cidrs": List(
            "The networks behind it.", of=Formatted(format="net_cidr"), required=True, is_set=True
        ),
        "psk": SecretString("The key that both ends share. It is secret.", required=True),
        "mtu": Integer("The size of its largest packet.", default=1500),
        "initiator": String(
            "Whether this end may start it.",
            choices=("bi-directional", "response-only"),
            default="bi-directional",
        ),
        "dpd": Map(
            "How it detects a dead peer.",
            fields=_DEAD_PEER_DETECTION,
            implied=_defaults(_DEAD_PEER_DETECTION),
        ),
    }
    attributes = _attributes(
        properties,
        auth_mode="How the ends prove who they are.",
        route_mode="How it learns the peer's networks.",
        status="ACTIVE, or DOWN while the other end does not answer.",
    )
    example = _CONNECTION_EXAMPLE
    example_change = {"name": "office"}

    def fields(self, target: Target, names: Collection[str]) -> Json:
        return _with_dpd_key(super().fields(target, names), "actions", "action")

    def tidy(self, shown: Json, target: Target) -> Json:
        return super().tidy(shown, target) | {"psk": secret(shown["psk"])}

    def properties_in(self, shown: Json) -> Properties:
        return super().properties_in(_with_dpd_key(shown, "action", "actions"))


def _with_dpd_key(fields: Json, old: str, new: str) -> Json:
    """Rename the key of `dpd` that Heat calls "actions", and Neutron "action"."""
    if not (dpd := fields.get("dpd")):
        return fields
    return fields | {"dpd": {new if key == old else key: it for key, it in dpd.items()}}
