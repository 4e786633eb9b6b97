"""The OS::Glance types."""

from .image import WebImage

TYPES = [WebImage]
