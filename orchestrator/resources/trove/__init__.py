"""The OS::Trove types."""

from .instance import Instance

TYPES = [Instance]
