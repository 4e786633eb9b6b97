"""A stored change set, in the few words that a list has room for."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from orchestrator.datatypes.change_sets import Review, Verb
from orchestrator.models import ChangeSet

_BADGES = {
    Review.PROPOSED: ("Planned", "pending"),
    Review.PENDING: ("Needs approval", "suspended"),
    Review.APPROVED: ("Approved", "complete"),
    Review.REJECTED: ("Rejected", "failed"),
    Review.STALE: ("Stale", "cut_short"),
    Review.APPLIED: ("Applied", "complete"),
}


@dataclass(frozen=True)
class ShownChangeSet:
    row: ChangeSet
    state: Review
    title: str
    tone: str
    totals: str
    """Such as "1 to add, 2 to delete"."""


def without_files(change_sets: QuerySet[ChangeSet]) -> QuerySet[ChangeSet]:
    return change_sets.select_related("project").defer("content", "payload", "project__cloud")


def shown_change_set(row: ChangeSet, now: datetime) -> ShownChangeSet:
    counts = Counter[Verb]()
    for step in row.plan.steps:
        counts[step.verb] += step.copies
    totals = ", ".join(f"{counts[it]:,} to {it}" for it in Verb if counts[it])
    return ShownChangeSet(row, state := row.state_at(now), *_BADGES[state], totals)
