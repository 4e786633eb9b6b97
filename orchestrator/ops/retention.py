"""Selects expired history as querysets. The caller deletes each before it asks for the next.

No queryset cascades to many rows, and each leaves the rest consistent, so the caller may stop at
any point.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.urls.converters import UUIDConverter

from orchestrator.datatypes.notices import Delivery
from orchestrator.datatypes.status import Kind, Progress
from orchestrator.models import (
    AuditRecord,
    ChangeSet,
    Command,
    Event,
    Notice,
    NotificationTarget,
    Resource,
    Revision,
    Stack,
    StoredFile,
    UnconfirmedCreate,
)
from orchestrator.models.history import APPLYING
from orchestrator.resources.configs import Config
from orchestrator.resources.registry import names_of

EVENTS_ALWAYS_KEPT = 200
"""How many of a root stack's newest events never expire, so that its page can show them."""

_ID = re.compile(UUIDConverter.regex)


def outdated(before: Mapping[str, datetime]) -> Iterator[QuerySet[Any]]:
    """Yield the rows to delete. `before` has a cutoff time for each kind that expires."""
    if "events" in before:
        yield from _events(before["events"])
        is_deliverable = Q(state=Delivery.PENDING, target__in=NotificationTarget.objects.all())
        yield Notice.objects.filter(time__lt=before["events"]).exclude(is_deliverable)
    if "commands" in before:
        yield _commands(before["commands"])
        yield ChangeSet.objects.filter(command=None, created_at__lt=before["commands"])
        yield AuditRecord.objects.filter(time__lt=before["commands"])
    if "deleted" in before:
        yield from _deleted(before["deleted"])


def _events(before: datetime) -> Iterator[QuerySet[Event]]:
    own = Event.objects.filter(root=OuterRef("id")).order_by("number")
    roots = Stack.objects.filter(control__sequence__gt=EVENTS_ALWAYS_KEPT).annotate(
        oldest=Subquery(own.values("time")[:1]),
        last_spare=Subquery(own.reverse().values("number")[EVENTS_ALWAYS_KEPT:][:1]),
    )
    crowded = roots.filter(oldest__lt=before, last_spare__isnull=False)
    for root_id, last in crowded.values_list("id", "last_spare"):
        spare = Event.objects.filter(root=root_id, number__lte=last)
        # Delete oldest first and leave no gap, so that the first remaining number shows how many
        # are gone.
        recent = spare.filter(time__gte=before).order_by("number").first()
        yield (spare.filter(number__lt=recent.number) if recent else spare).order_by("number")


def _commands(before: datetime) -> QuerySet[Command]:
    """The expired commands.

    Two are kept: the create, which records an adoption, and the last to apply a revision, which
    records which one is in effect.
    """
    later = Command.objects.filter(APPLYING, root=OuterRef("root"), id__gt=OuterRef("id"))
    old = Command.objects.filter(progress=Progress.DONE, accepted_at__lt=before)
    return old.exclude(kind=Kind.CREATE).filter(~APPLYING | Exists(later))


def _deleted(before: datetime) -> Iterator[QuerySet[Any]]:
    """Deleted root stacks, and the deleted resources of live stacks once their events are gone."""
    first_event = Event.objects.filter(root=OuterRef("root")).order_by("number").values("number")
    lost = Resource.objects.filter(deleted_at__lt=before, sequence__lt=Subquery(first_event[:1]))
    ended = Stack.objects.filter(deleted_at__lt=before).values("id")
    roots = Stack.objects.filter(id__in=ended.union(lost.values("root")))
    roots = roots.filter(parent=None).exclude(
        id__in=UnconfirmedCreate.objects.values("resource__root")
    )
    named_in = cache(_ids_named_in)
    for root in roots.only("project_id", "deleted_at"):
        if not (root.deleted_at and root.deleted_at < before):
            yield from _inside_out(root, _unneeded(lost.filter(root=root), root, named_in))
            continue
        rows = Resource.objects.filter(root=root)
        yield root.events.order_by("number")
        yield root.commands.all()
        yield from _inside_out(root, _unneeded(rows, root, named_in))
        if not rows.exists():
            yield Stack.objects.filter(id=root.id)


def _unneeded(
    rows: QuerySet[Resource], root: Stack, named_in: Callable[[str], set[str]]
) -> QuerySet[Resource]:
    if UnconfirmedCreate.objects.filter(resource__root__project=root.project_id).exists():
        # Keep external rows, which stop their objects from being taken for orphans.
        rows = rows.filter(external=False)
    # Keep a config whose id another stack names: it may still boot members with it, and would take
    # an unknown id for the script itself.
    configs = set(rows.filter(implementation__in=names_of(Config)).values_list("id", flat=True))
    if configs:
        rows = rows.exclude(id__in=configs & named_in(root.project_id))
    return rows


def _ids_named_in(project_id: str) -> set[str]:
    live = Q(root__project=project_id, root__deleted_at=None)
    revisions = Revision.objects.filter(live).values_list("content", flat=True)
    files = StoredFile.objects.filter(live).values_list("text", flat=True)
    contents = (it for rows in (revisions, files) for it in rows.iterator(chunk_size=10))
    return {found for content in contents for found in _ID.findall(str(content))}


def _inside_out(root: Stack, rows: QuerySet[Resource]) -> Iterator[QuerySet[Any]]:
    """Order the deletes so that a nested stack goes after its resources and before its owner."""
    nested = Stack.objects.filter(root=root).exclude(parent=None)
    leaves = rows.exclude(id__in=nested.values("owner_id"))
    emptied = nested.filter(owner_id__in=rows.values("id"), resources=None)
    while leaves.exists() or emptied.exists():
        yield leaves
        yield emptied
