"""What a notice reports, and how far its delivery has come."""

from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct

from .conditions import OUTCOMES, Code


class NoticeType(StrEnum):
    """A signed webhook sends these values as `type`."""

    STARTED = "condition.started"
    ENDED = "condition.ended"
    DELETED = "stack.deleted"
    PLAN_PENDING = "plan.pending"
    SUMMARY = "summary"
    TEST = "test"


class Delivery(StrEnum):
    PENDING = auto()
    SENT = auto()
    FOLDED = auto()
    """A later notice or a summary stands for it."""
    GIVEN_UP = auto()


class Report(Struct, frozen=True, omit_defaults=True):
    """The content of a notice. No field may hold a secret."""

    type: NoticeType
    time: datetime
    stack: str = ""
    stack_id: str = ""
    condition: Code | None = None
    cause: str = ""
    plan_id: str = ""
    parts: "tuple[Report, ...]" = ()
    """For a summary, the last report on each subject."""

    @property
    def subject(self) -> tuple[str, str]:
        """A report outdates the earlier ones that have the same subject."""
        code = Code.FAILED if self.condition in OUTCOMES else self.condition
        return self.stack_id, code or self.plan_id
