"""The filters of Activity, which apply alike to commands and to audit records."""

from datetime import UTC, datetime, time

from django import forms
from django.db.models import Q, QuerySet

from orchestrator.autoscaling.scheduler import AUTHOR
from orchestrator.datatypes.audit import Topic
from orchestrator.datatypes.commands import Outcome
from orchestrator.datatypes.status import Kind, Progress
from orchestrator.models import AuditRecord, Command

BY_AUTOSCALER = Q(author=AUTHOR, via="")
"""Listed only on request, or they would bury the rest. A user of that name has a `via`."""

_UNFINISHED = "unfinished"
_KIND_LABELS = {
    Kind.PRUNE: "Delete a nested stack",
    Kind.SNAPSHOT: "Take a snapshot",
    Kind.DELETE_SNAPSHOT: "Delete a snapshot",
    Kind.REPORT: "Guest's report",
    Kind.UNHOOK: "Clear a hook",
    Kind.ROTATE: "Rotate a webhook",
}


def _choice(value: str) -> tuple[str, str]:
    return value, value.replace("_", " ").capitalize()


class ActivityForm(forms.Form):
    by = forms.CharField(label="Who", required=False, widget=forms.SearchInput)
    kind = forms.ChoiceField(
        required=False,
        choices=[
            ("", "Any"),
            ("Stacks", [(it, _KIND_LABELS.get(it, it.capitalize())) for it in Kind]),
            ("Other changes", list(map(_choice, Topic))),
        ],
    )
    stack = forms.CharField(required=False, widget=forms.SearchInput)
    outcome = forms.ChoiceField(
        required=False, choices=[("", "Any"), *map(_choice, [*Outcome, _UNFINISHED])]
    )
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and until < since:
            self.add_error("until", "This is before the first day.")

    @property
    def shows_autoscaler(self) -> bool:
        return str(self.data.get("by", "")).strip().lower() == AUTHOR

    def commands(self, rows: QuerySet[Command]) -> QuerySet[Command]:
        if not self.is_valid():
            return rows.none()
        rows = rows.filter(self._shared("kind", "root__name", "accepted_at"))
        if (outcome := self.cleaned_data["outcome"]) == _UNFINISHED:
            rows = rows.exclude(progress=Progress.DONE)
        elif outcome:
            rows = rows.filter(outcome=outcome)
        return rows if self.shows_autoscaler else rows.exclude(BY_AUTOSCALER)

    def records(self, rows: QuerySet[AuditRecord]) -> QuerySet[AuditRecord]:
        """A record is written only when its change is made, so its outcome is always complete."""
        if not self.is_valid() or self.cleaned_data["outcome"] not in ("", Outcome.COMPLETE):
            return rows.none()
        return rows.filter(self._shared("topic", "stack_name", "time"))

    def _shared(self, kind: str, stack_name: str, moment: str) -> Q:
        """The filters that both tables have, given the names of their columns."""
        given = self.cleaned_data
        since, until = given["since"], given["until"]
        lookups = {
            "author__icontains": given["by"],
            kind: given["kind"],
            f"{stack_name}__icontains": given["stack"],
            f"{moment}__gte": since and datetime.combine(since, time.min, UTC),
            f"{moment}__lte": until and datetime.combine(until, time.max, UTC),
        }
        return Q(**{lookup: value for lookup, value in lookups.items() if value})
