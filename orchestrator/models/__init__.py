from .credentials import ApplicationCredential
from .history import Command, Event, Revision
from .projects import Membership, Project
from .stacks import Control, Doubt, Resource, Stack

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
    "Stack",
]
