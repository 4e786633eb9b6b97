"""Deletes rows whose retention period is over. Every worker does this, in small batches."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import QuerySet

from dashboard.models import Draft
from orchestrator.engine.runtime import Runtime
from orchestrator.models import Invitation, Sample
from orchestrator.models.locking import writing
from orchestrator.ops import retention
from orchestrator.ops.old_revisions import prune_revisions

logger = logging.getLogger(__name__)

CLEANUP_SECONDS = 600
ROWS_PER_COMMIT = 500
ROWS_PER_ROUND = 50_000


def delete_expired_rows(runtime: Runtime) -> None:
    removed = Counter[str]()
    for batch in _delete_in_batches(runtime.now()):
        removed.update(batch)
        if removed.total() >= ROWS_PER_ROUND or runtime.stopping.is_set():
            break
    if removed:
        logger.info("Removed old rows: %s", ", ".join(f"{n} {it}" for it, n in removed.items()))


def _delete_in_batches(now: datetime) -> Iterator[Mapping[str, int]]:
    """Finds the rows outside any transaction, so that a slow search blocks no writer."""
    before = {what: now - span for what, span in settings.HEARTH_RETENTION.items()}
    for rows in _expired(now, before):
        while keys := list(rows.values_list("pk", flat=True)[:ROWS_PER_COMMIT]):
            with writing():
                _, removed = rows.filter(pk__in=keys).only("pk").delete()
            yield removed
    if "revisions" in before:
        yield from prune_revisions(before["revisions"])


def _expired(now: datetime, before: Mapping[str, datetime]) -> Iterator[QuerySet[Any]]:
    yield Session.objects.filter(expire_date__lt=now)
    yield Invitation.objects.filter(expires_at__lt=now)
    yield Sample.objects.filter(keep_until__lt=now)
    if "drafts" in before:
        yield Draft.objects.filter(saved_at__lt=before["drafts"])
    yield from retention.outdated(before)
