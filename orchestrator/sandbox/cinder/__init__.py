from . import actions, attachments, volumes
from .api import service
from .inventors import INVENTORS

__all__ = ["INVENTORS", "actions", "attachments", "service", "volumes"]
