from . import boot, groups, quotas, servers, tasks
from .api import service

__all__ = ["boot", "groups", "quotas", "servers", "service", "tasks"]
