from django import forms

from orchestrator.commands import notification_targets
from orchestrator.models import Project

from .widgets import PRIVATE, WriteOnlyInput


class TargetForm(forms.Form):
    name = forms.CharField(help_text="A target of that name is replaced.")
    url = forms.CharField(
        label="URL",
        widget=WriteOnlyInput({"placeholder": "slack://TOKEN_A/TOKEN_B/TOKEN_C", **PRIVATE}),
        help_text="An Apprise URL, or webhooks://HOST/PATH for a signed webhook.",
    )

    def store(self, project: Project) -> notification_targets.Stored | None:
        """None if the form has errors."""
        if self.is_valid():
            try:
                return notification_targets.store(project, **self.cleaned_data)
            except notification_targets.BadTarget as fault:
                self.add_error(fault.field, str(fault))
        return None
