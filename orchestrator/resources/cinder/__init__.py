"""The OS::Cinder types."""

from .attachment import VolumeAttachment
from .volume import Volume

TYPES = [Volume, VolumeAttachment]
