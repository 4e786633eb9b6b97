"""The OS::Cinder types."""

from .attachment import VolumeAttachment
from .project_quota import Quota
from .volume import Volume

TYPES = [Quota, Volume, VolumeAttachment]
