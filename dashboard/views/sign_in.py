"""The ways to sign in: a password, the link that `hearth serve` prints, and OpenID Connect."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from dashboard.oidc import users
from dashboard.oidc.provider import Provider, SignInFailed
from orchestrator.api.addresses import base_url
from orchestrator.models import Revocation

from ..forms.accounts import SignInForm

LOCAL_BACKEND = "django.contrib.auth.backends.ModelBackend"
OIDC_SESSION = timedelta(hours=12)
"""Groups are read only at sign-in, so a session must not last long after they change."""

_DESTINATION = "oidc_destination"


class PasswordSignIn(LoginView):
    form_class = SignInForm
    redirect_authenticated_user = True

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(provider=settings.HEARTH_OIDC, **context)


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
        login(request, user, LOCAL_BACKEND)
    elif not request.user.is_authenticated:
        advice = "Sign in with your password, or restart Hearth for a new link."
        messages.error(request, f"That link has been used, or has expired. {advice}")
    return redirect("home")


@login_not_required
@require_GET
@never_cache
def start_oidc(request: HttpRequest) -> HttpResponse:
    """A link leads here, not a form: the content security policy keeps forms on Hearth's origin."""
    provider = _provider()
    from dashboard.oidc import client  # noqa: PLC0415 - Authlib loads only where it is used

    callback = base_url(request) + reverse("oidc-callback")
    try:
        response = client.redirect_to_provider(provider, request, callback)
    except SignInFailed as failure:
        return _try_again(request, failure, request.GET.get("next", ""))
    request.session[_DESTINATION] = request.GET.get("next", "")
    return response


@login_not_required
@require_GET
@never_cache
def finish_oidc(request: HttpRequest) -> HttpResponse:
    provider = _provider()
    from dashboard.oidc import client  # noqa: PLC0415 - Authlib loads only where it is used

    destination = request.session.pop(_DESTINATION, "")
    try:
        user = users.user_for(provider, client.claims_from_callback(provider, request))
    except SignInFailed as failure:
        return _try_again(request, failure, destination)
    login(request, user, LOCAL_BACKEND)
    request.session.set_expiry(OIDC_SESSION)
    is_ours = url_has_allowed_host_and_scheme(destination, None)
    return HttpResponseRedirect(destination if is_ours else reverse("home"))


def _provider() -> Provider:
    provider: Provider | None = settings.HEARTH_OIDC
    if provider is None:
        raise Http404
    return provider


def _try_again(request: HttpRequest, failure: SignInFailed, destination: str) -> HttpResponse:
    messages.error(request, str(failure))
    return redirect(reverse("login", query={"next": destination} if destination else None))
