from typing import Any

from django import forms
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import authenticate
from django.contrib.auth.forms import AuthenticationForm

from orchestrator.api.identity.errors import Throttled
from orchestrator.api.identity.throttle import throttled
from orchestrator.models import ServedCloud


class _LocalOrCloudForm(AuthenticationForm):
    """Signs in to Keystone if a domain is given, and locally otherwise.

    Trying both would send local passwords to the cloud.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if ServedCloud.objects.exists():
            hint = "For an OpenStack account, often Default. Leave it empty for one of Hearth's."
            self.fields["domain"] = forms.CharField(required=False, max_length=64, help_text=hint)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors or not given.get("domain"):
            return super().clean()
        name, password = given["username"], given["password"]
        if authenticate(self.request, username=name, password=password):
            raise forms.ValidationError("That is one of Hearth's own accounts. Give no domain.")
        self.user_cache = authenticate(
            self.request, cloud_name=name, cloud_domain=given["domain"], cloud_password=password
        )
        if self.user_cache is None:
            raise forms.ValidationError("The cloud refused that name, password or domain.")
        return given


class _Throttling(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        name = self.cleaned_data.get("username", "")
        try:
            with throttled(self.request, name, failure=forms.ValidationError):
                return super().clean()
        except Throttled as refusal:
            raise forms.ValidationError(str(refusal)) from None


class SignInForm(_Throttling, _LocalOrCloudForm):
    pass


class AdminSignInForm(_Throttling, AdminAuthenticationForm):
    pass
