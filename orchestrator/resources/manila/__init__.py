"""The OS::Manila types."""

from .networks import SecurityService, ShareNetwork
from .share import Share
from .share_type import ShareType

TYPES = [SecurityService, Share, ShareNetwork, ShareType]
