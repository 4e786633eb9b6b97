"""Finds stacks and resources by name, id, address or tag, across a user's projects."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Case, Q, QuerySet, When
from django.urls import reverse

from orchestrator.commands.admission import path_of
from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.models import Project, Resource, Stack, Tag

from .conditions import ShownCondition, shown_conditions
from .stack_list import LISTED, live_roots

MOST_OF_A_KIND = 10
SHORTEST_ID = 4
"""A shorter text is not taken for the start of an id: too many would match."""


@dataclass(frozen=True)
class Match:
    title: str
    address: str
    kind: str
    project: str
    because: str
    """The tag, id or alias that matched, unless the title did."""
    is_exact: bool
    conditions: Sequence[ShownCondition] = ()


@dataclass(frozen=True)
class Matches:
    best_first: list[Match]
    has_more: bool


def search(text: str, projects: QuerySet[Project], now: datetime) -> Matches:
    stacks = list(_stacks(text, projects)[: MOST_OF_A_KIND + 1])
    rows = list(_resources(text, projects)[: MOST_OF_A_KIND + 1])
    found = [
        *(_of_stack(it, text, now) for it in stacks[:MOST_OF_A_KIND]),
        *(_of_resource(it, text) for it in rows[:MOST_OF_A_KIND]),
    ]
    found.sort(key=lambda it: not it.is_exact)
    return Matches(found, has_more=max(len(stacks), len(rows)) > MOST_OF_A_KIND)


def _stacks(text: str, projects: QuerySet[Project]) -> QuerySet[Stack]:
    tagged = Q(id__in=Tag.objects.filter(name__icontains=text).values("stack"))
    stacks = live_roots().filter(Q(name__icontains=text) | _starts("id", text) | tagged)
    stacks = stacks.filter(project__in=projects).select_related("project").prefetch_related("tags")
    rank = Case(When(name__iexact=text, then=0), When(name__icontains=text, then=1), default=2)
    return stacks.only(*LISTED, "project__name").order_by(rank, "name")


def _resources(text: str, projects: QuerySet[Project]) -> QuerySet[Resource]:
    named = Q(name__icontains=text) | Q(aliases__icontains=text)
    rows = Resource.objects.filter(named | _starts("physical_id", text) | _starts("id", text))
    rows = rows.filter(deleted_at=None, root__deleted_at=None, root__project__in=projects)
    is_exact = Q(name__iexact=text) | Q(physical_id=text) | Q(aliases__icontains=f"\n{text}\n")
    shown = ("name", "type_name", "physical_id", "aliases", "root__name", "root__project__name")
    rows = rows.select_related("root__project", "stack").only(*shown, "stack__owner_id")
    return rows.order_by(Case(When(is_exact, then=0), default=1), "root__name", "position")


def _starts(column: str, text: str) -> Q:
    return Q(**{f"{column}__istartswith" if len(text) >= SHORTEST_ID else column: text})


def _of_stack(stack: Stack, text: str, now: datetime) -> Match:
    names = [stack.name, *(it.name for it in stack.tags.all()), stack.id]
    address, conditions = reverse("stack", args=[stack.id]), shown_conditions(stack.conditions, now)
    return Match(stack.name, address, "Stack", stack.project.name, *_why(text, names), conditions)


def _of_resource(row: Resource, text: str) -> Match:
    names = [row.name, *row.aliases.split("\n"), row.physical_id, row.id]
    holders = [path_of(row.stack.owner_id)] if row.stack.owner_id else []
    title = PATH_SEPARATOR.join([row.root.name, *holders, row.name])
    address = reverse("resource", args=[row.root_id, row.id])
    return Match(title, address, row.type_name, row.root.project.name, *_why(text, names))


def _why(text: str, names: Sequence[str]) -> tuple[str, bool]:
    """Return which of the names matched, or "" for the first, and whether it did so exactly."""
    wanted = text.lower()
    best = min(names, key=lambda it: (it.lower() != wanted, wanted not in it.lower()))
    return "" if best == names[0] else best, best.lower() == wanted
