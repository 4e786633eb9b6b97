from typing import Any

from django import forms
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import authenticate
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.http import HttpRequest, QueryDict

from orchestrator.api.identity.errors import Throttled
from orchestrator.api.identity.throttle import throttled
from orchestrator.models import ServedCloud

PASSWORD_RULES = "At least 8 characters, and not a common password."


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


class OwnPasswordForm(PasswordChangeForm):
    """A wrong current password counts as a failed sign-in, so a stolen session cannot guess it."""

    def __init__(self, request: HttpRequest, user: User, sent: QueryDict | None) -> None:
        super().__init__(user, sent)
        self._request = request
        self.fields["old_password"].label = "Current password"
        del self.fields["old_password"].widget.attrs["autofocus"]
        self.fields["new_password1"].help_text = PASSWORD_RULES
        self.fields["new_password2"].label = "New password again"
        self.fields["new_password2"].help_text = ""

    def clean_old_password(self) -> str:
        try:
            with throttled(self._request, self.user.get_username(), failure=forms.ValidationError):
                return super().clean_old_password()
        except Throttled as refusal:
            raise forms.ValidationError(str(refusal)) from None


class NewAccountForm(UserCreationForm):  # type: ignore[type-arg]
    def __init__(self, sent: QueryDict | None) -> None:
        super().__init__(sent)
        self.fields["username"].help_text = "Letters, digits and @ . + - _"
        self.fields["password1"].help_text = PASSWORD_RULES
        self.fields["password2"].label = "Password again"
        self.fields["password2"].help_text = ""
