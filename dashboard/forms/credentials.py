from datetime import timedelta

from django import forms
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from orchestrator.models import ApplicationCredential, Project

_LIFETIMES = [("", "Never"), (1, "In a day"), (30, "In 30 days"), (365, "In a year")]


class CredentialForm(forms.Form):
    name = forms.CharField(max_length=64, help_text="Where you will use it, such as laptop or ci.")
    days = forms.TypedChoiceField(label="Expires", choices=_LIFETIMES, coerce=int, required=False)
    read_only = forms.BooleanField(label="Read only", required=False)
    plan_only = forms.BooleanField(label="Plan only", required=False)

    def clean_plan_only(self) -> bool:
        if self.cleaned_data["plan_only"] and self.cleaned_data["read_only"]:
            raise forms.ValidationError("Choose read only or plan only, not both.")
        return bool(self.cleaned_data["plan_only"])

    def save(self, user: User, project: Project) -> tuple[ApplicationCredential, str] | None:
        """The new credential and its secret. None, with an error added, if the name is taken."""
        given = self.cleaned_data
        credential = ApplicationCredential(
            user=user,
            project=project,
            name=given["name"],
            read_only=given["read_only"],
            plan_only=given["plan_only"],
            expires_at=timezone.now() + timedelta(days=given["days"]) if given["days"] else None,
        )
        secret = credential.make_secret()
        try:
            with transaction.atomic():
                credential.save(force_insert=True)
        except IntegrityError:
            taken = "You have a credential of this name, here or in another project."
            self.add_error("name", f"{taken} Revoke it, or pick another name.")
            return None
        return credential, secret
