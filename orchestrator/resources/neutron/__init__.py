"""The OS::Neutron types, and the two OS::Nova types that are Neutron's underneath."""

from .address_scope import AddressScope
from .association import FloatingIPAssociation, NovaFloatingIPAssociation
from .floating_ip import FloatingIP, NovaFloatingIP
from .network import Net, ProviderNet
from .port import Port
from .port_forward import FloatingIPPortForward
from .qos import (
    QoSBandwidthLimitRule,
    QoSDscpMarkingRule,
    QoSMinimumBandwidthRule,
    QoSMinimumPacketRateRule,
    QoSPolicy,
)
from .quota import Quota
from .rbac_policy import RBACPolicy
from .route_set import ExtraRouteSet
from .router import Router
from .routing import ExtraRoute, RouterGateway, RouterInterface
from .security import SecurityGroup, SecurityGroupRule
from .segment import Segment
from .subnet import Subnet
from .subnet_pool import SubnetPool
from .trunk import Trunk
from .vpn import IKEPolicy, IPsecPolicy, IPsecSiteConnection, VPNService

TYPES = [
    AddressScope,
    ExtraRoute,
    ExtraRouteSet,
    FloatingIP,
    FloatingIPAssociation,
    FloatingIPPortForward,
    IKEPolicy,
    IPsecPolicy,
    IPsecSiteConnection,
    Net,
    NovaFloatingIP,
    NovaFloatingIPAssociation,
    Port,
    ProviderNet,
    QoSBandwidthLimitRule,
    QoSDscpMarkingRule,
    QoSMinimumBandwidthRule,
    QoSMinimumPacketRateRule,
    QoSPolicy,
    Quota,
    RBACPolicy,
    Router,
    RouterGateway,
    RouterInterface,
    SecurityGroup,
    SecurityGroupRule,
    Segment,
    Subnet,
    SubnetPool,
    Trunk,
    VPNService,
]
