"""The details of events. Each has a code and data, and its sentence is made from those.

An event without details is a plain change of status. Its reason says why a resource failed.
"""

import re
from enum import StrEnum, auto

from msgspec import Struct

from .groups import APPROVAL, Finding
from .observed import phrase

PATH_SEPARATOR = " > "


def _code(class_name: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", class_name).lower()


class Detail(Struct, frozen=True, tag_field="code", tag=_code):
    @property
    def code(self) -> str:
        return str(self.__struct_config__.tag)


class Permit(StrEnum):
    """The reasons for which Hearth may delete, replace, change, start or stop an object."""

    PLANNED = auto()
    STACK_DELETED = auto()
    STACK_SUSPENDED = auto()
    STACK_RESUMED = auto()
    ROLLED_BACK = auto()
    NAMED = auto()
    SCALED_IN = auto()
    MEMBER_REBUILT = auto()
    NEVER_SERVED = auto()
    LEFT_OVER = auto()


class Allowed(Detail, frozen=True):
    """An action started that may destroy something, for this reason."""

    permit: Permit
    because: str

    def __str__(self) -> str:
        return f"Because {self.because}"


class FailedInside(Detail, frozen=True):
    """A stack failed because of a resource in it, at any depth."""

    path: tuple[str, ...]
    """The names that lead from the stack to that resource."""
    action: str
    """The action of the first resource on that path."""
    implementation: str
    message: str

    def __str__(self) -> str:
        return f"{PATH_SEPARATOR.join(self.path)}: {self.message}"


class Scaled(Detail, frozen=True):
    before: int
    after: int

    def __str__(self) -> str:
        return f"Applied: from {self.before} to {self.after}"


class Recounted(Detail, frozen=True):
    before: int
    after: int

    def __str__(self) -> str:
        return f"Resizing from {self.before} to {self.after}, since lost members have come back"


class Grown(Detail, frozen=True):
    """A group grows while other work on it goes on."""

    text: str

    def __str__(self) -> str:
        return self.text


class Assessed(Detail, frozen=True):
    """The autoscaler found something wrong with a group, or no longer does."""

    findings: tuple[Finding, ...]

    def __str__(self) -> str:
        return " ".join(it.message for it in self.findings) or "The autoscaler's warning has ended"


class Protected(Detail, frozen=True):
    enabled: bool

    def __str__(self) -> str:
        return "Protected from scale-in" if self.enabled else "No longer protected"


class ProtectedFromDeletion(Detail, frozen=True):
    enabled: bool

    def __str__(self) -> str:
        return "Protected from deletion" if self.enabled else "No longer protected from deletion"


class ZoneFull(Detail, frozen=True):
    zone: str

    def __str__(self) -> str:
        return f"The zone {self.zone} could not build a server, so another is tried"


class CanaryPassed(Detail, frozen=True):
    def __str__(self) -> str:
        return "The canary passed"


class Declined(Detail, frozen=True):
    because: str

    def __str__(self) -> str:
        return f"Declined: {self.because}"


class SignalRefused(Detail, frozen=True):
    during: str

    def __str__(self) -> str:
        return f"Cannot signal resource during {self.during}"  # Heat's words


class ReportReceived(Detail, frozen=True):
    text: str

    def __str__(self) -> str:
        return self.text


class ReportIgnored(Detail, frozen=True):
    because: str

    def __str__(self) -> str:
        return f"Ignored: {self.because}"


class DriftFound(Detail, frozen=True):
    summary: str
    changed: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"Found {phrase(self.summary, self.changed)}"


class DriftEnded(Detail, frozen=True):
    def __str__(self) -> str:
        return "The cloud agrees again"


class DifferenceAccepted(Detail, frozen=True):
    what: str
    enabled: bool
    by: str

    def __str__(self) -> str:
        verb = "accepted" if self.enabled else "no longer accepts"
        return f"{self.by} {verb} the difference in {self.what}"


class PropertyIgnored(Detail, frozen=True):
    what: str
    enabled: bool
    by: str

    def __str__(self) -> str:
        return f"{self.by} had drift scans {'ignore' if self.enabled else 'compare'} {self.what}"


class HookReached(Detail, frozen=True):
    hook: str
    action: str

    def __str__(self) -> str:
        if self.hook == APPROVAL:
            return "The canary has baked, and waits for approval"
        return f"{self.action} paused until Hook {self.hook} is cleared"  # Heat's words


class HookCleared(Detail, frozen=True):
    hook: str

    def __str__(self) -> str:
        if self.hook == APPROVAL:
            return "The canary is approved"
        return f"Hook {self.hook} is cleared"  # Heat's words


class Renamed(Detail, frozen=True):
    former: str

    def __str__(self) -> str:
        return f"Renamed from {self.former}"


class WebhookRotated(Detail, frozen=True):
    def __str__(self) -> str:
        return "Its webhook has a new address"


class LeftUndone(Detail, frozen=True):
    """An update skipped a change, because that would have lost data."""

    text: str

    def __str__(self) -> str:
        return self.text


class BackedUp(Detail, frozen=True):
    backup_id: str

    def __str__(self) -> str:
        return f"Saved as the backup {self.backup_id}"


class BackupDeleted(Detail, frozen=True):
    backup_id: str
    path: str

    def __str__(self) -> str:
        return f"Deleted the backup {self.backup_id} of {self.path}"


class BackupLeft(Detail, frozen=True):
    """A backup that failed, and so holds no data, could not be deleted."""

    backup_id: str
    because: str

    def __str__(self) -> str:
        return f"The failed backup {self.backup_id} is left in the cloud. {self.because}"


AnyDetail = (
    Allowed
    | FailedInside
    | Scaled
    | Recounted
    | Grown
    | Assessed
    | Protected
    | ProtectedFromDeletion
    | ZoneFull
    | CanaryPassed
    | Declined
    | SignalRefused
    | ReportReceived
    | ReportIgnored
    | DriftFound
    | DriftEnded
    | DifferenceAccepted
    | PropertyIgnored
    | HookReached
    | HookCleared
    | Renamed
    | WebhookRotated
    | LeftUndone
    | BackedUp
    | BackupDeleted
    | BackupLeft
)
