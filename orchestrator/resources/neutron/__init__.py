"""The OS::Neutron types."""

from .port import Port

TYPES = [Port]
