"""The filters and the order of the list of stacks, all of which are kept in its address."""

from datetime import datetime
from typing import Any

from django import forms
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce, Lower

from dashboard.presenters.conditions import TITLES
from orchestrator.datatypes.conditions import Code
from orchestrator.datatypes.status import Action, State
from orchestrator.models import Stack, Tag
from orchestrator.models.condition_queries import has_a_condition, has_condition, severity

_STATUSES = {
    "in_progress": ("In progress", Q(state=State.IN_PROGRESS)),
    "suspended": ("Suspended", Q(action=Action.SUSPEND, state=State.COMPLETE)),
}
_SHOWN = [
    ("", "All stacks"),
    ("attention", "Need attention"),
    ("well", "Need no attention"),
    *((key, label) for key, (label, _) in _STATUSES.items()),
    ("Condition", list(TITLES.items())),
]
_ORDERS = [
    ("", "Worst first"),
    ("name", "By name, A to Z"),
    ("-name", "By name, Z to A"),
    ("-changed", "Last changed first"),
    ("-created", "Newest first"),
    ("created", "Oldest first"),
]
LONGEST_SEARCH = 255


class StackListForm(forms.Form):
    search = forms.CharField(
        required=False,
        max_length=LONGEST_SEARCH,
        widget=forms.SearchInput(
            {"placeholder": "Name, tag, id or description", "aria-label": "Filter the stacks"}
        ),
    )
    show = forms.ChoiceField(
        required=False, choices=_SHOWN, widget=forms.Select({"aria-label": "Show only"})
    )
    tag = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)
    sort = forms.ChoiceField(
        required=False, choices=_ORDERS, widget=forms.Select({"aria-label": "Order"})
    )

    def select(self, stacks: QuerySet[Stack], now: datetime) -> QuerySet[Stack]:
        if not self.is_valid():
            return stacks.order_by("id").none()
        wanted = self.cleaned_data
        for word in wanted["search"].split():
            tagged = Tag.objects.filter(name__icontains=word).values("stack")
            named = Q(name__icontains=word) | Q(description__icontains=word)
            stacks = stacks.filter(named | Q(id=word) | Q(id__in=tagged))
        if wanted["tag"]:
            stacks = stacks.filter(tags__name=wanted["tag"])
        shown = stacks.filter(_rule(wanted["show"], now))
        return shown.order_by(_order(wanted["sort"], now), "-created_at", "name")


def _rule(show: str, now: datetime) -> Q:
    if show in TITLES:
        return has_condition(Code(show), now)
    if show in _STATUSES:
        return _STATUSES[show][1]
    return {"attention": has_a_condition(now), "well": ~has_a_condition(now), "": Q()}[show]


def _order(sort: str, now: datetime) -> Any:
    keys: dict[str, Any] = {
        "": severity(now),
        "name": Lower("name"),
        "changed": Coalesce("finished_at", "started_at", "created_at"),
        "created": F("created_at"),
    }
    key = keys[sort.removeprefix("-")]
    return key.desc() if sort.startswith("-") else key.asc()
