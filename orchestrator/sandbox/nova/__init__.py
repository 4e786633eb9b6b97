from . import actions, boot, groups, interfaces, key_pairs, quotas, servers, tasks, volumes
from .api import service
from .inventors import INVENTORS

__all__ = [
    "INVENTORS",
    "actions",
    "boot",
    "groups",
    "interfaces",
    "key_pairs",
    "quotas",
    "servers",
    "service",
    "tasks",
    "volumes",
]
