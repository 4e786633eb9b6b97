"""Stores notices. Call these in the transaction that makes the change, so a crash loses none."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import uuid4

from django.db.models import QuerySet

from orchestrator.datatypes.conditions import ConditionChanges
from orchestrator.datatypes.notices import Delivery, NoticeType, Report
from orchestrator.models import ChangeSet, Notice, NotificationTarget, Stack
from orchestrator.models.statements import Prepared


def report_conditions(root: Stack, changes: ConditionChanges, now: datetime) -> None:
    if not (targets := _targets_of(root.project_id)):
        return
    if changes.retimed:
        ahead = Notice.objects.filter(state=Delivery.PENDING, stack_id=root.id, time__gt=now)
        ahead.filter(report__type=NoticeType.ENDED, report__condition__in=changes.retimed).delete()
    _store(targets, list(_reports(root, changes, now)))


def report_pending_plan(change_set: ChangeSet, now: datetime) -> None:
    cause = f"{change_set.author} asks to {change_set.summary}."
    report = Report(
        NoticeType.PLAN_PENDING,
        now,
        change_set.name,
        change_set.root_id or "",
        cause=f"{cause} The plan is destructive." if change_set.destroys else cause,
        plan_id=change_set.id,
    )
    _store(_targets_of(change_set.project_id), [report])


def new_notice(target_id: int, report: Report, public_id: str = "") -> Notice:
    return Notice(
        target_id=target_id,
        public_id=public_id or str(uuid4()),
        report=report,
        time=report.time,
        due_at=report.time,
        stack_id=report.stack_id,
    )


def _reports(root: Stack, changes: ConditionChanges, now: datetime) -> Iterator[Report]:
    about = (root.name, root.id)
    for it in changes.ended:
        yield Report(NoticeType.ENDED, now, *about, it.code, it.message)
    for it in changes.started:
        yield Report(NoticeType.STARTED, now, *about, it.code, it.message)
    for it in changes.expiring:  # nothing is committed when it ends, so its end is stored now
        assert it.until is not None
        yield Report(NoticeType.ENDED, it.until, *about, it.code, it.message)
    if changes.is_deleted:
        yield Report(NoticeType.DELETED, now, *about)


def _store(target_ids: Sequence[int], reports: Sequence[Report]) -> None:
    named = [(report, str(uuid4())) for report in reports]
    Notice.objects.bulk_create(new_notice(target, *it) for target in target_ids for it in named)


@Prepared
def _targets_of(project_id: str) -> QuerySet[NotificationTarget, int]:
    return NotificationTarget.objects.filter(project=project_id).values_list("id", flat=True)
