from . import (
    actions,
    aggregates,
    boot,
    groups,
    interfaces,
    key_pairs,
    listing,
    quotas,
    servers,
    tasks,
    volumes,
)
from .api import service
from .stubs import STUBS

__all__ = [
    "STUBS",
    "actions",
    "aggregates",
    "boot",
    "groups",
    "interfaces",
    "key_pairs",
    "listing",
    "quotas",
    "servers",
    "service",
    "tasks",
    "volumes",
]
