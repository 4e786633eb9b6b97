"""Which of the stacks' history may go. The caller removes each set of rows before it asks for more.

No set cascades to rows that can be many, and each leaves the rest consistent, so the caller
may stop anywhere.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.urls.converters import UUIDConverter

from orchestrator.models import Command, Event, Resource, Revision, Stack, UnconfirmedCreate
from orchestrator.models.history import APPLYING
from orchestrator.resources.configs import Config
from orchestrator.resources.registry import names_of
from orchestrator.status import Kind, Progress

EVENTS_ALWAYS_KEPT = 200
"""For each root stack. They are what its page shows."""

_ID = re.compile(UUIDConverter.regex)


def outdated(before: Mapping[str, datetime]) -> Iterator[QuerySet[Any]]:
    """`before` has a time for each kind of thing that is not kept for ever."""
    if "events" in before:
        yield from _events(before["events"])
    if "commands" in before:
        yield _commands(before["commands"])
    if "deleted" in before:
        yield from _deleted(before["deleted"])


def _events(before: datetime) -> Iterator[QuerySet[Event]]:
    own = Event.objects.filter(root=OuterRef("id")).order_by("number")
    roots = Stack.objects.filter(parent=None).annotate(
        oldest=Subquery(own.values("time")[:1]),
        last_spare=Subquery(own.reverse().values("number")[EVENTS_ALWAYS_KEPT:][:1]),
    )
    crowded = roots.filter(oldest__lt=before, last_spare__isnull=False)
    for root_id, last in crowded.values_list("id", "last_spare"):
        spare = Event.objects.filter(root=root_id, number__lte=last)
        # From the start and with no gap, so that the first one left says how much is gone.
        recent = spare.filter(time__gte=before).order_by("number").first()
        yield (spare.filter(number__lt=recent.number) if recent else spare).order_by("number")


def _commands(before: datetime) -> QuerySet[Command]:
    """A stack's create says if it was adopted, and the last to apply a revision says which."""
    later = Command.objects.filter(APPLYING, root=OuterRef("root"), id__gt=OuterRef("id"))
    old = Command.objects.filter(progress=Progress.DONE, accepted_at__lt=before)
    return old.exclude(kind=Kind.CREATE).filter(~APPLYING | Exists(later))


def _deleted(before: datetime) -> Iterator[QuerySet[Any]]:
    """Deleted stacks, and what standing ones have lost, once no event is about that."""
    first_event = Event.objects.filter(root=OuterRef("root")).order_by("number").values("number")
    lost = Resource.objects.filter(deleted_at__lt=before, sequence__lt=Subquery(first_event[:1]))
    roots = Stack.objects.filter(Q(deleted_at__lt=before) | Q(id__in=lost.values("root")))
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
        rows = rows.filter(external=False)  # these rows keep their objects from passing for strays
    # Another stack may yet boot members with one, and would take an unknown id for the script.
    configs = set(rows.filter(implementation__in=names_of(Config)).values_list("id", flat=True))
    if configs:
        rows = rows.exclude(id__in=configs & named_in(root.project_id))
    return rows


def _ids_named_in(project_id: str) -> set[str]:
    standing = Revision.objects.filter(root__project=project_id, root__deleted_at=None)
    contents = standing.values_list("content", flat=True).iterator(chunk_size=10)
    return {found for content in contents for found in _ID.findall(str(content))}


def _inside_out(root: Stack, rows: QuerySet[Resource]) -> Iterator[QuerySet[Any]]:
    """A nested stack goes after its resources, and before the one that holds it."""
    nested = Stack.objects.filter(root=root).exclude(parent=None)
    leaves = rows.exclude(id__in=nested.values("owner_id"))
    emptied = nested.filter(owner_id__in=rows.values("id"), resources=None)
    while leaves.exists() or emptied.exists():
        yield leaves
        yield emptied
