"""The OS::Designate types."""

from .zones import RecordSet, Zone

TYPES = [RecordSet, Zone]
