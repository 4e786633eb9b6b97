"""The changes that the audit log records beside commands. Each makes its sentence from its data.

To record a new kind of change, add a subclass of `Change` here. Its class name is its stored tag,
so do not rename it. No field may hold a secret: a project's readers see these.
"""

from enum import StrEnum, auto
from functools import reduce
from operator import or_
from typing import Any, ClassVar

from msgspec import Struct

from .change_sets import Approval


class Topic(StrEnum):
    """What a change is about. Activity filters by it."""

    MEMBERS = auto()
    CREDENTIALS = auto()
    CLOUDS = auto()
    METRIC_SOURCES = auto()
    NOTIFICATIONS = auto()
    PROJECTS = auto()
    ACCOUNTS = auto()
    APPROVALS = auto()


class Change(Struct, frozen=True, tag=True, omit_defaults=True):
    topic: ClassVar[Topic]


class RoleChanged(Change, frozen=True):
    """`old` is empty for someone who joins, and `new` for someone who leaves."""

    topic = Topic.MEMBERS
    user: str
    old: str = ""
    new: str = ""

    def __str__(self) -> str:
        if not self.new:
            return f"Remove the {self.old} {self.user}"
        if not self.old:
            return f"Add {self.user} as {self.new}"
        return f"Change the role of {self.user} from {self.old} to {self.new}"


class Invited(Change, frozen=True):
    topic = Topic.MEMBERS
    label: str
    role: str

    def __str__(self) -> str:
        return f"Invite {self.label} as {self.role}"


class InvitationEnded(Change, frozen=True):
    topic = Topic.MEMBERS
    label: str
    accepted_by: str = ""

    def __str__(self) -> str:
        if self.accepted_by:
            return f"Accept the invitation for {self.label}, as {self.accepted_by}"
        return f"Withdraw the invitation for {self.label}"


class CredentialCreated(Change, frozen=True):
    topic = Topic.CREDENTIALS
    name: str
    user: str
    read_only: bool = False
    plan_only: bool = False

    def __str__(self) -> str:
        kind = "read-only " * self.read_only + "plan-only " * self.plan_only + "credential"
        return f"Create the {kind} {self.name} of {self.user}"


class CredentialRevoked(Change, frozen=True):
    topic = Topic.CREDENTIALS
    name: str
    user: str

    def __str__(self) -> str:
        return f"Revoke the credential {self.name} of {self.user}"


class CloudConnected(Change, frozen=True):
    topic = Topic.CLOUDS
    tenant: str
    region: str
    is_renewal: bool = False

    def __str__(self) -> str:
        verb = "Replace the credentials for" if self.is_renewal else "Connect to"
        return f"{verb} the tenant {self.tenant} in {self.region}"


class CloudServed(Change, frozen=True):
    topic = Topic.CLOUDS
    user: str
    region: str

    def __str__(self) -> str:
        return f"Set up Keystone mode in {self.region}, as {self.user}"


class TrustCreated(Change, frozen=True):
    topic = Topic.CLOUDS
    user: str
    roles: list[str]

    def __str__(self) -> str:
        return f"Take a trust from {self.user}, with the roles {', '.join(self.roles)}"


class MetricSourceStored(Change, frozen=True):
    topic = Topic.METRIC_SOURCES
    name: str
    is_new: bool

    def __str__(self) -> str:
        return f"{'Add' if self.is_new else 'Replace'} the metric source {self.name}"


class MetricSourceRemoved(Change, frozen=True):
    topic = Topic.METRIC_SOURCES
    name: str

    def __str__(self) -> str:
        return f"Remove the metric source {self.name}"


class NotificationTargetStored(Change, frozen=True):
    topic = Topic.NOTIFICATIONS
    name: str
    service: str
    is_new: bool

    def __str__(self) -> str:
        verb = "Add" if self.is_new else "Replace"
        return f"{verb} the notification target {self.name} ({self.service})"


class NotificationTargetRemoved(Change, frozen=True):
    topic = Topic.NOTIFICATIONS
    name: str

    def __str__(self) -> str:
        return f"Remove the notification target {self.name}"


class ProjectChanged(Change, frozen=True):
    """Holds its names. `old` is empty for a new project, and `new` for a deleted one."""

    topic = Topic.PROJECTS
    old: str = ""
    new: str = ""

    def __str__(self) -> str:
        return _naming("project", self.old, self.new)


class LimitsChanged(Change, frozen=True):
    """A project's limits. None stands for the server's default."""

    topic = Topic.PROJECTS
    stacks: int | None
    commands_per_second: int | None

    def __str__(self) -> str:
        limits = (self.stacks, self.commands_per_second)
        stacks, rate = ("the default" if it is None else f"{it:,}" for it in limits)
        return f"Set the limit on stacks to {stacks}, and on commands a second to {rate}"


class UserChanged(Change, frozen=True):
    """Holds their names. `old` is empty for a new user, and `new` for a deleted one."""

    topic = Topic.ACCOUNTS
    old: str = ""
    new: str = ""

    def __str__(self) -> str:
        return _naming("user", self.old, self.new)


class GroupChanged(Change, frozen=True):
    """A group of Django's permissions, with its names as in `UserChanged`."""

    topic = Topic.ACCOUNTS
    old: str = ""
    new: str = ""

    def __str__(self) -> str:
        return _naming("group", self.old, self.new)


class ProfileChanged(Change, frozen=True):
    topic = Topic.ACCOUNTS
    user: str
    fields: list[str]

    def __str__(self) -> str:
        return f"Change the {' and '.join(self.fields)} of {self.user}"


class ActiveChanged(Change, frozen=True):
    topic = Topic.ACCOUNTS
    user: str
    is_active: bool

    def __str__(self) -> str:
        return f"{'Activate' if self.is_active else 'Deactivate'} the user {self.user}"


class PrivilegesChanged(Change, frozen=True):
    """A user or a group gains or loses a status, groups or permissions."""

    topic = Topic.ACCOUNTS
    holder: str
    privileges: list[str]
    is_granted: bool

    def __str__(self) -> str:
        what = ", ".join(self.privileges)
        if self.is_granted:
            return f"Grant {what} to {self.holder}"
        return f"Take {what} from {self.holder}"


class SessionsEnded(Change, frozen=True):
    topic = Topic.ACCOUNTS
    user: str
    count: int

    def __str__(self) -> str:
        return f"End {self.count:,} session{'s' * (self.count != 1)} of {self.user}"


class PlanReviewed(Change, frozen=True):
    topic = Topic.APPROVALS
    verb: str
    """Such as "Approve"."""
    plan: str
    summary: str

    def __str__(self) -> str:
        return f"{self.verb} the plan {self.plan[:8]}, to {self.summary}"


class ApprovalChanged(Change, frozen=True):
    topic = Topic.APPROVALS
    level: Approval

    def __str__(self) -> str:
        return f"Require approval for {self.level.label.lower()}"


def _naming(noun: str, old: str, new: str) -> str:
    if old and new:
        return f"Rename the {noun} {old} to {new}"
    return f"Create the {noun} {new}" if new else f"Delete the {noun} {old}"


AnyChange: Any = reduce(or_, Change.__subclasses__())
