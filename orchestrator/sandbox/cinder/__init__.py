from . import actions, attachments, volumes
from .api import service
from .stubs import STUBS

__all__ = ["STUBS", "actions", "attachments", "service", "volumes"]
