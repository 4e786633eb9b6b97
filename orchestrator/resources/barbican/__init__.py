"""The OS::Barbican types."""

from .containers import CertificateContainer, GenericContainer, RSAContainer
from .order import Order
from .secret import Secret

TYPES = [CertificateContainer, GenericContainer, Order, RSAContainer, Secret]
