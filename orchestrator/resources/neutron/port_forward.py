from ..rest import InText
from ..schema import Integer, String
from .base import NeutronType
from .values import Formatted

_PROTOCOLS = ("tcp", "udp", "icmp", "icmp6", "sctp", "dccp")


class FloatingIPPortForward(NeutronType):
    """Leads one TCP or UDP port of a floating IP to an address inside."""

    name = "OS::Neutron::FloatingIPPortForward"
    path, envelope = "/floatingips/{floating_ip}/port_forwardings", "port_forwarding"
    marker = InText("description")
    properties = {
        "floating_ip": String("A floating IP's address or id.", required=True, refers_to="ip"),
        "protocol": String("What it forwards.", required=True, choices=_PROTOCOLS, in_place=True),
        "external_port": Integer(
            "The port number outside.", required=True, min=1, max=65535, in_place=True
        ),
        "internal_port": String(
            "The name or id of the port that it leads to.",
            required=True,
            in_place=True,
            refers_to="port",
        ),
        "internal_ip_address": Formatted(
            "One of that port's addresses.", format="ip_addr", required=True, in_place=True
        ),
        "internal_port_number": Integer("The port number inside.", min=1, max=65535, in_place=True),
    }
    renamed = {"internal_port_number": "internal_port"}
    unique = ("floating_ip", "protocol", "external_port")
    awaits = ("routes",)
    example = """
        port: {type: OS::Neutron::Port, properties: {network: {get_param: network}}}
        ip:
          type: OS::Neutron::FloatingIP
          properties: {floating_network: {get_param: external_network}}
        it:
          type: OS::Neutron::FloatingIPPortForward
          properties:
            floating_ip: {get_resource: ip}
            protocol: tcp
            external_port: 2222
            internal_port: {get_resource: port}
            internal_ip_address: {get_attr: [port, fixed_ips, 0, ip_address]}
            internal_port_number: 22
    """
    example_change = {"external_port": 8022, "internal_port_number": 2022}
