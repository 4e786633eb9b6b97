"""A project's recent notices, as its Notifications page lists them."""

from dataclasses import dataclass
from datetime import datetime

from orchestrator.datatypes.notices import Delivery
from orchestrator.models import Notice, Project
from orchestrator.notifications.messages import headline

NOTICES_SHOWN = 50

_STATES = {
    Delivery.PENDING: ("Queued", "pending"),
    Delivery.SENT: ("Sent", "complete"),
    Delivery.FOLDED: ("Folded", "pending"),
    Delivery.GIVEN_UP: ("Given up", "failed"),
}


@dataclass(frozen=True)
class ShownNotice:
    notice: Notice
    headline: str
    state: str
    tone: str
    """The name of its CSS class and of its icon."""


def recent_notices(project: Project, now: datetime) -> list[ShownNotice]:
    notices = Notice.objects.filter(target__project=project, time__lte=now)
    newest = notices.select_related("target").defer("target__endpoint").order_by("-time", "-id")
    return [ShownNotice(it, headline(it), *_state(it)) for it in newest[:NOTICES_SHOWN]]


def _state(notice: Notice) -> tuple[str, str]:
    if notice.state == Delivery.PENDING and notice.attempts:
        return "Retrying", "drifted"
    return _STATES[Delivery(notice.state)]
