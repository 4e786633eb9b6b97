from . import connections  # noqa: F401 - it registers with the thread pools
from .credentials import ApplicationCredential
from .history import Command, Event, Revision
from .installation import Installation
from .projects import Membership, Project
from .revocations import Revocation
from .sign_ins import FailedSignIn
from .software import SoftwareConfig, SoftwareDeployment
from .stacks import Control, Doubt, Resource, Stack, Tag
from .standing_in import CloudUser, ServedCloud, Trust
from .tallies import Tally
from .watches import Watch
from .workers import Worker

__all__ = [
    "ApplicationCredential",
    "CloudUser",
    "Command",
    "Control",
    "Doubt",
    "Event",
    "FailedSignIn",
    "Installation",
    "Membership",
    "Project",
    "Resource",
    "Revision",
    "Revocation",
    "ServedCloud",
    "SoftwareConfig",
    "SoftwareDeployment",
    "Stack",
    "Tag",
    "Tally",
    "Trust",
    "Watch",
    "Worker",
]
