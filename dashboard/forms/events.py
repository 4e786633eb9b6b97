"""The search and filter form for a stack's events."""

from django import forms
from django.db.models import Q, QuerySet

from orchestrator.datatypes.status import Action, State
from orchestrator.models import Event

_KINDS = {
    "failed": ("Failures", Q(state=State.FAILED)),
    "signals": ("Signals", Q(action=Action.SIGNAL)),
    "stack": ("The stack's own", Q(resource_id="")),
}


class EventsForm(forms.Form):
    search = forms.CharField(
        required=False,
        widget=forms.SearchInput({"placeholder": "Resource, id or reason", "aria-label": "Search"}),
    )
    kind = forms.ChoiceField(
        required=False,
        choices=[("", "All events"), *((key, label) for key, (label, _) in _KINDS.items())],
        widget=forms.Select({"aria-label": "Kind of event"}),
    )

    def filter(self, events: QuerySet[Event]) -> QuerySet[Event]:
        if not self.is_valid():
            return events.none()
        if text := self.cleaned_data["search"]:
            found = Q(path__icontains=text) | Q(reason__icontains=text) | Q(physical_id=text)
            events = events.filter(found)
        kind = self.cleaned_data["kind"]
        return events.filter(_KINDS[kind][1]) if kind else events
