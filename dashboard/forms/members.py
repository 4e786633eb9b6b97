from django import forms

from orchestrator.models import Membership


def _role_field() -> forms.ChoiceField:
    return forms.ChoiceField(choices=Membership.Role.choices, initial=Membership.Role.MEMBER)


class RoleForm(forms.Form):
    role = _role_field()


class AddMemberForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
        help_text="Exactly as they sign in.",
    )
    role = _role_field()


class InvitationForm(forms.Form):
    label = forms.CharField(
        label="Who it is for",
        max_length=64,
        help_text="A note for you. They choose their own name.",
    )
    role = _role_field()
