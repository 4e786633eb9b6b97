from . import connections  # noqa: F401 - it registers with the thread pools
from .audit import AuditRecord
from .autoscalers import Autoscaler, Sample
from .change_sets import ChangeSet
from .counters import CommandCount
from .credential_checks import CredentialCheck
from .credentials import ApplicationCredential
from .files import StoredFile
from .history import Command, Event, Revision
from .installation import Installation
from .invitations import Invitation
from .keystone_mode import CloudUser, ServedCloud, Trust
from .metric_sources import MetricSource
from .monitors import DriftMonitor, DriftPass
from .notifications import Notice, NotificationTarget
from .oidc import OidcIdentity
from .projects import Membership, Project
from .rates import CommandRate
from .revocations import Revocation
from .sign_ins import FailedSignIn
from .snapshots import Backup, Snapshot
from .software import SoftwareConfig, SoftwareDeployment
from .stacks import Control, Resource, Stack, Tag, UnconfirmedCreate
from .workers import Worker

__all__ = [
    "ApplicationCredential",
    "AuditRecord",
    "Autoscaler",
    "Backup",
    "ChangeSet",
    "CloudUser",
    "Command",
    "CommandCount",
    "CommandRate",
    "Control",
    "CredentialCheck",
    "DriftMonitor",
    "DriftPass",
    "Event",
    "FailedSignIn",
    "Installation",
    "Invitation",
    "Membership",
    "MetricSource",
    "Notice",
    "NotificationTarget",
    "OidcIdentity",
    "Project",
    "Resource",
    "Revision",
    "Revocation",
    "Sample",
    "ServedCloud",
    "Snapshot",
    "SoftwareConfig",
    "SoftwareDeployment",
    "Stack",
    "StoredFile",
    "Tag",
    "Trust",
    "UnconfirmedCreate",
    "Worker",
]
