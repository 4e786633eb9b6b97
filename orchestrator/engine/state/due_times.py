"""Finds and moves the times at which root stacks are due for a worker."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Q, QuerySet

from orchestrator.models import (
    Control,
)
from orchestrator.models.locking import writing


def without_a_worker(now: datetime) -> QuerySet[Control]:
    """Roots with work to do and no worker on them."""
    return Control.objects.filter(is_free(now), due_at__lte=now)


def due_roots(now: datetime) -> list[str]:
    return list(without_a_worker(now).order_by("due_at").values_list("root_id", flat=True))


def reschedule(root_ids: Collection[str], old: datetime, new: datetime) -> list[str]:
    """Move the due time of those roots that still have `old` and no worker. Returns their ids."""
    unchanged = Control.objects.filter(root_id__in=list(root_ids), due_at=old, lease_until=None)
    with writing():
        moved = sorted(unchanged.select_for_update(skip_locked=True).values_list("pk", flat=True))
        Control.objects.filter(root_id__in=moved).update(due_at=new)
    return moved


def is_free(now: datetime) -> Q:
    return Q(lease_until=None) | Q(lease_until__lte=now)
