"""The OS::Cinder types."""

from .attachment import VolumeAttachment
from .project_quota import Quota
from .qos import QoSAssociation, QoSSpecs
from .volume import Volume
from .volume_type import EncryptedVolumeType, VolumeType

TYPES = [EncryptedVolumeType, QoSAssociation, QoSSpecs, Quota, Volume, VolumeAttachment, VolumeType]
