from .credentials import ApplicationCredential
from .history import Command, Event, Revision
from .projects import Membership, Project
from .software import SoftwareConfig, SoftwareDeployment
from .stacks import Control, Doubt, Resource, Stack, Tag
from .workers import Worker

__all__ = [
    "ApplicationCredential",
    "Command",
    "Control",
    "Doubt",
    "Event",
    "Membership",
    "Project",
    "Resource",
    "Revision",
    "SoftwareConfig",
    "SoftwareDeployment",
    "Stack",
    "Tag",
    "Worker",
]
