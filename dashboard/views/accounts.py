"""The sign-in link that `hearth serve` prints."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET

from orchestrator.models import Revocation


class _LinkTokens(PasswordResetTokenGenerator):
    """Single-use tokens: the hash includes the user's last sign-in time."""

    key_salt = "hearth.sign-in-link"

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)} {Revocation.newest(user)}"


def link_for(user: User) -> str:
    return reverse("sign-in-link", args=[user.pk, _LinkTokens().make_token(user)])


@login_not_required
@require_GET
def follow_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True, in_cloud=None).first()
    if user and _LinkTokens().check_token(user, token):
        login(request, user, "django.contrib.auth.backends.ModelBackend")
    elif not request.user.is_authenticated:
        advice = "Sign in with your password, or restart Hearth for a new link."
        messages.error(request, f"That link has been used, or has expired. {advice}")
    return redirect("home")
