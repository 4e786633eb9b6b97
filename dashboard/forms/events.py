"""The forms that choose which of a stack's events to show."""

from django import forms
from django.db.models import Q, QuerySet

from orchestrator.datatypes.status import Action, State
from orchestrator.models import Event

MOST_SHOWN = 3200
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


class OperationsForm(EventsForm):
    """What a page's list of operations asks for."""

    resource = forms.CharField(required=False)
    operations = forms.IntegerField(required=False, min_value=1, max_value=MOST_SHOWN)
    lines = forms.IntegerField(required=False, min_value=1, max_value=MOST_SHOWN)

    def filter(self, events: QuerySet[Event]) -> QuerySet[Event]:
        if text := self.cleaned_data["search"]:
            found = Q(path__icontains=text) | Q(reason__icontains=text) | Q(physical_id=text)
            events = events.filter(found)
        if resource_id := self.cleaned_data["resource"]:
            events = events.filter(resource_id=resource_id)
        kind = self.cleaned_data["kind"]
        return events.filter(_KINDS[kind][1]) if kind else events
