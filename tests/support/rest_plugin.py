"""A plug-in whose types are only declared, for collections that the sandbox has no code for."""

from orchestrator.resources.base import Phase
from orchestrator.resources.rest import AsyncRestType, InText, RestType
from orchestrator.resources.schema import Boolean, Integer, String

MARKER = InText("description", filter="exact")
LABELS = {"name": String(in_place=True), "description": String(in_place=True)}
VPN = "{type: Plugin::Vpn, properties: {router: router1}}"


class QosPolicy(RestType):
    name = "Plugin::QosPolicy"
    service, path, envelope, marker = "network", "/qos/policies", "policy", MARKER
    findable_as = "qos_policy"
    properties = {**LABELS, "is_default": Boolean(default=False, in_place=True)}
    example = "it: {type: Plugin::QosPolicy}"
    example_change = {"description": "Slow", "is_default": True}


class PortForward(RestType):
    name = "Plugin::PortForward"
    service, envelope, marker = "network", "port_forwarding", MARKER
    path = "/floatingips/{floatingip}/port_forwardings"
    properties = {
        "floatingip": String(required=True, refers_to="ip"),
        "protocol": String(choices=("tcp", "udp"), default="tcp"),
        "external_port": Integer(required=True),
        "internal_port": Integer(required=True, in_place=True),
    }
    unique = ("floatingip", "external_port")
    example = """
        ip: {type: OS::Neutron::FloatingIP, properties: {floating_network: public}}
        it:
          type: Plugin::PortForward
          properties: {floatingip: {get_resource: ip}, external_port: 80, internal_port: 8000}
    """
    example_change = {"internal_port": 8080}


class Vpn(AsyncRestType):
    name = "Plugin::Vpn"
    service, path, envelope, marker = "network", "/vpn/vpnservices", "vpnservice", MARKER
    states = {"ACTIVE": Phase.READY, "ERROR": Phase.FAILED}
    other_states = Phase.BUSY
    findable_as = "vpn_service"
    properties = {**LABELS, "router": String(required=True, refers_to="router")}
    attributes = {"status": "Its status."}
    example = f"it: {VPN}"
    example_change = {"name": "office"}


class Connection(RestType):
    name = "Plugin::Connection"
    service, marker = "network", MARKER
    path, envelope = "/vpn/ipsec-site-connections", "ipsec_site_connection"
    properties = {**LABELS, "vpnservice": String(required=True, refers_to="vpn_service")}
    example = f"""
        vpn: {VPN}
        it: {{type: Plugin::Connection, properties: {{vpnservice: {{get_resource: vpn}}}}}}
    """


TYPES = [QosPolicy, PortForward, Vpn, Connection]
