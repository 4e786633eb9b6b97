"""One page of a project's stacks."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import QueryDict

from dashboard.forms.stack_list import StackListForm
from orchestrator.datatypes.rows import Sizing
from orchestrator.datatypes.status import Role, condition
from orchestrator.models import Resource, Stack
from orchestrator.ops.group_sizes import groups_holding

from .conditions import ShownCondition, shown_conditions

STACKS_SHOWN, GROUPS_SHOWN = 50, 3
LISTED = ("name", "project_id", "action", "state", "health", "conditions")
"""The columns that every list needs. Others may be huge, or encrypted."""


@dataclass(frozen=True)
class Group:
    id: str
    name: str
    size: int
    sizing: Sizing | None


@dataclass(frozen=True)
class Row:
    stack: Stack
    conditions: list[ShownCondition]
    groups: list[Group]

    @property
    def tone(self) -> str:
        """A stack that needs attention never looks green, whatever its last operation was."""
        tone = condition(self.stack.action, self.stack.state)
        return "cut_short" if self.conditions and tone == "complete" else tone

    @property
    def first_groups(self) -> list[Group]:
        return self.groups[:GROUPS_SHOWN]

    @property
    def other_groups(self) -> int:
        return len(self.groups[GROUPS_SHOWN:])


def live_roots() -> QuerySet[Stack]:
    return Stack.objects.filter(parent=None, deleted_at=None)


def stack_list(project_id: str, query: str, now: datetime) -> dict[str, Any]:
    """`query` is the query string of the page's address."""
    form, stacks = StackListForm(QueryDict(query)), live_roots().filter(project_id=project_id)
    ids = form.select(stacks, now).values_list("id", flat=True)
    page = Paginator(ids, STACKS_SHOWN).get_page(form.data.get("page"))
    columns = (*LISTED, "description", "started_at", "finished_at")
    found = Stack.objects.only(*columns).prefetch_related("tags").in_bulk(list(page))
    groups = _groups(found)
    return {
        "form": form,
        "query": form.data,
        "page": page,
        "rows": [
            Row(found[it], shown_conditions(found[it].conditions, now), groups[it]) for it in page
        ],
        "has_stacks": bool(found) or stacks.exists(),
    }


def _groups(root_ids: Collection[str]) -> dict[str, list[Group]]:
    """Each root's groups, those that scale first."""
    owners = groups_holding(Stack.objects.filter(root__in=list(root_ids), has_template=False))
    in_use = Resource.objects.filter(role=Role.CURRENT, deleted_at=None)
    members = in_use.filter(stack__in=owners.filter(sizing__isnull=True).values("physical_id"))
    counts = dict(members.values_list("stack").annotate(Count("id")))
    groups = defaultdict(list)
    for row in owners.only("root_id", "name", "physical_id", "sizing").order_by("position"):
        size = row.sizing.size if row.sizing else counts.get(row.physical_id, 0)
        groups[row.root_id].append(Group(row.id, row.name, size, row.sizing))
    for found in groups.values():
        found.sort(key=lambda it: it.sizing is None)
    return groups
