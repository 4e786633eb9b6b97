from django import forms

from orchestrator.datatypes.change_sets import Approval


class ApprovalForm(forms.Form):
    level = forms.TypedChoiceField(
        label="A second person must approve",
        choices=[(it.value, it.label) for it in Approval],
        coerce=lambda it: Approval(int(it)),
    )
