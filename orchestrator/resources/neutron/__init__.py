"""The OS::Neutron types, and the two OS::Nova types that are Neutron's underneath."""

from .address_scope import AddressScope
from .association import FloatingIPAssociation, NovaFloatingIPAssociation
from .floating_ip import FloatingIP, NovaFloatingIP
from .network import Net, ProviderNet
from .port import Port
from .router import Router
from .routing import ExtraRoute, RouterGateway, RouterInterface
from .security import SecurityGroup, SecurityGroupRule
from .subnet import Subnet

TYPES = [
    AddressScope,
    ExtraRoute,
    FloatingIP,
    FloatingIPAssociation,
    Net,
    NovaFloatingIP,
    NovaFloatingIPAssociation,
    Port,
    ProviderNet,
    Router,
    RouterGateway,
    RouterInterface,
    SecurityGroup,
    SecurityGroupRule,
    Subnet,
]
