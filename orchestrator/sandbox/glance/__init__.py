from . import changes
from .api import IMAGES, STUBS, images, service, show_image

__all__ = ["IMAGES", "STUBS", "changes", "images", "service", "show_image"]
