"""Stores, tests and lists notification targets. Only an operator may store or test one."""

import re
from dataclasses import dataclass

from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone

from orchestrator.datatypes.notices import Delivery, NoticeType, Report
from orchestrator.models import NotificationTarget, Project
from orchestrator.models.locking import writing
from orchestrator.notifications import transport, webhooks
from orchestrator.notifications.errors import BadUrl
from orchestrator.notifications.messages import compose
from orchestrator.notifications.outbox import new_notice

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


class BadTarget(Exception):
    """The message never quotes the URL. `field` names the input that is at fault."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Stored:
    target: NotificationTarget
    is_new: bool
    new_secret: str
    """The signing secret, if one was just made. It is shown only this once."""

    def __str__(self) -> str:
        verb, target = "Stored" if self.is_new else "Replaced", self.target
        return f"{verb} the notification target '{target}' of the project '{target.project}'."


def store(project: Project, name: str, url: str) -> Stored:
    """Store a target. One of the same name is replaced, and hands over its notices and secret."""
    if not _NAME.fullmatch(name):
        rule = "1 to 64 letters, digits, '.', '_' or '-', and starts with a letter or a digit"
        raise BadTarget("name", f"A target's name has {rule}.")
    try:
        service = transport.check(url := url.strip())
    except BadUrl as fault:
        raise BadTarget("url", str(fault)) from None
    endpoint, new_secret, now = {"url": url}, "", timezone.now()
    with writing():
        if webhooks.is_webhook(url):
            old = project.notification_targets.filter(name=name).first()
            kept = old.endpoint.get("secret") if old else None
            new_secret = "" if kept else webhooks.new_secret()
            endpoint["secret"] = kept or new_secret
        columns = {"service": service, "endpoint": endpoint, "stored_at": now}
        target, is_new = project.notification_targets.update_or_create(name=name, defaults=columns)
        target.notices.filter(state=Delivery.PENDING, time__lte=now).update(due_at=now)
    return Stored(target, is_new, new_secret)


def send_test(target: NotificationTarget) -> str:
    """Send a test notice now, with no retry. Returns why it was not delivered, or ""."""
    notice = new_notice(target.id, Report(NoticeType.TEST, timezone.now()))
    error = transport.send(target.endpoint, compose(notice, target.project, public_url=""))
    notice.state = Delivery.GIVEN_UP if error else Delivery.SENT
    notice.attempts, notice.error, notice.sent_at = 1, error, None if error else timezone.now()
    with writing():
        notice.save()
    return error and f"The test did not reach '{target}'. {error}"


def with_deliveries(targets: QuerySet[NotificationTarget]) -> QuerySet[NotificationTarget]:
    """Add `last_sent_at`, and how many notices are `retrying` and `given_up`. Tests don't count."""
    retrying = Q(notices__state=Delivery.PENDING, notices__attempts__gt=0)
    real = [it for it in NoticeType if it is not NoticeType.TEST]
    given_up = Q(notices__state=Delivery.GIVEN_UP, notices__report__type__in=real)
    counted: QuerySet[NotificationTarget] = targets.defer("endpoint").annotate(
        last_sent_at=Max("notices__sent_at"),
        retrying=Count("notices", filter=retrying),
        given_up=Count("notices", filter=given_up),
    )
    return counted.order_by("project__name", "name")
