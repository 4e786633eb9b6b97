from . import actions, attachments, backups, volumes
from .api import service
from .stubs import STUBS

__all__ = ["STUBS", "actions", "attachments", "backups", "service", "volumes"]
