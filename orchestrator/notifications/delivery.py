"""Sends the stored notices. A worker leases a target, so only one sends to it at a time."""

import logging
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from orchestrator.datatypes.notices import Delivery, NoticeType, Report
from orchestrator.engine.runtime import Runtime
from orchestrator.models import Notice, NotificationTarget
from orchestrator.models.locking import writing
from orchestrator.models.statements import Prepared

from . import transport
from .folding import FLAPPING_WINDOW, Fold, Send, Summarize, Wait, next_step
from .messages import compose
from .outbox import new_notice

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=transport.LONGEST_SEND + 10)
SOONEST_RETRY, LATEST_RETRY = timedelta(seconds=2), timedelta(minutes=5)
GIVE_UP_AFTER = timedelta(hours=24)
NOTICES_AT_ONCE = 900


def sweep(runtime: Runtime, start: Callable[..., None]) -> None:
    """Start a job for each target that has a notice due. Every worker calls this on a timer."""
    for target_id in _due_targets(runtime.now()):
        start(deliver, runtime, target_id, lane=target_id)


def deliver(runtime: Runtime, target_id: int) -> None:
    """Send a target's notices until one fails or none is due."""
    now = runtime.now()
    free = Q(lease_until=None) | Q(lease_until__lte=now)
    with writing():
        if not NotificationTarget.objects.filter(free, id=target_id).update(
            lease_until=now + LEASE
        ):
            return
    sender = _Sender(runtime, target_id, now + LEASE)
    while not runtime.stopping.is_set() and sender.take_step():
        pass
    sender.release()


class _Sender:
    """Holds a target's lease. The lease's end time is also the proof of holding it."""

    def __init__(self, runtime: Runtime, target_id: int, lease_until: datetime) -> None:
        self._runtime, self._target_id, self._lease_until = runtime, target_id, lease_until
        self._notices = Notice.objects.filter(target=target_id)

    def take_step(self) -> bool:
        """Returns whether to go on."""
        now = self._runtime.now()
        waiting = self._notices.filter(state=Delivery.PENDING, time__lte=now)
        if not (pending := list(waiting.order_by("id")[:NOTICES_AT_ONCE])):
            return False
        recent = self._notices.filter(sent_at__gt=now - FLAPPING_WINDOW).order_by("sent_at")
        sent = [(at, it.subject) for at, it in recent.values_list("sent_at", "report") if at]
        step = next_step(pending, sent, now)
        with writing():
            if not self._renew():
                return False
            match step:
                case Wait(until):
                    self._among(pending).filter(due_at__lt=until).update(due_at=until)
                case Fold(outdated, into):
                    self._among([into]).update(folded=into.folded + self._fold(outdated))
                case Summarize(notices):
                    summary = new_notice(self._target_id, _summary(notices, now))
                    summary.folded = self._fold(notices)
                    summary.save()
        return self._send(step.notice) if isinstance(step, Send) else not isinstance(step, Wait)

    def release(self) -> None:
        with writing():
            self._held().update(lease_until=None)

    def _send(self, notice: Notice) -> bool:
        if (target := self._held().select_related("project").first()) is None:
            return False
        message = compose(notice, target.project, self._runtime.public_url)
        error = transport.send(target.endpoint, message)
        now = self._runtime.now()
        age = now - notice.time
        outcome: dict[str, object] = {"state": Delivery.SENT, "sent_at": now}
        if error and age >= GIVE_UP_AFTER:
            outcome = {"state": Delivery.GIVEN_UP}
        elif error:
            outcome = {"due_at": now + min(max(age / 2, SOONEST_RETRY), LATEST_RETRY)}
        with writing():
            unsent = self._among([notice]).filter(state=Delivery.PENDING)
            unsent.update(attempts=notice.attempts + 1, error=error, **outcome)
        if error and (age >= GIVE_UP_AFTER or not notice.attempts):
            what = "Gave up on" if age >= GIVE_UP_AFTER else "Will retry"
            where = (target.name, target.project.name)
            logger.warning("%s the notice %s to %r of %r: %s", what, notice, *where, error)
        return not error

    def _fold(self, notices: Sequence[Notice]) -> int:
        """Returns how many notices they stand for, themselves included."""
        self._among(notices).update(state=Delivery.FOLDED)
        return sum(1 + it.folded for it in notices)

    def _renew(self) -> bool:
        until = self._runtime.now() + LEASE
        if is_held := bool(self._held().update(lease_until=until)):
            self._lease_until = until
        return is_held

    def _held(self) -> QuerySet[NotificationTarget]:
        return NotificationTarget.objects.filter(id=self._target_id, lease_until=self._lease_until)

    def _among(self, notices: Sequence[Notice]) -> QuerySet[Notice]:
        return self._notices.filter(id__in=[it.id for it in notices])


def _summary(notices: Sequence[Notice], now: datetime) -> Report:
    last = {it.report.subject: it for it in notices}.values()
    parts = tuple(it.report for it in sorted(last, key=lambda it: it.id))
    return Report(NoticeType.SUMMARY, now, parts=parts)


@Prepared
def _due_targets(now: datetime) -> QuerySet[NotificationTarget, int]:
    """It reads one notice of each target, however many are waiting."""
    free = Q(lease_until=None) | Q(lease_until__lte=now)
    due = Notice.objects.filter(target=OuterRef("id"), state=Delivery.PENDING, due_at__lte=now)
    return NotificationTarget.objects.filter(free, Exists(due)).values_list("id", flat=True)
