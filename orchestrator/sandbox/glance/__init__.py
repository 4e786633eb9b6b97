from . import changes
from .api import IMAGES, INVENTORS, images, service, show_image

__all__ = ["IMAGES", "INVENTORS", "changes", "images", "service", "show_image"]
