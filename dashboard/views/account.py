"""The signed-in user's own password and sessions."""

from http import HTTPStatus

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from dashboard import sessions
from orchestrator.commands.accounts import is_local
from orchestrator.models.locking import writing

from ..forms.accounts import OwnPasswordForm
from .access import signed_in


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    user, is_post = signed_in(request), request.method == "POST"
    form = OwnPasswordForm(request, user, request.POST if is_post else None)
    if is_post and not is_local(user):
        raise PermissionDenied("Hearth does not keep your password. Change it where you sign in.")
    if form.is_valid():
        user.set_password(form.cleaned_data["new_password1"])
        with writing():
            user.save(update_fields=["password"])
        update_session_auth_hash(request, user)
        messages.success(request, "Your password is changed. Your other sessions have ended.")
        return redirect("account")
    context = {
        "form": form if is_local(user) else None,
        "sign_ins": sessions.sign_ins(user, request.session.session_key),
        "memberships": user.memberships.select_related("project").order_by("project__name"),
    }
    status = HTTPStatus.BAD_REQUEST if is_post else HTTPStatus.OK
    return render(request, "dashboard/account.html", context, status=status)


@require_POST
def end_sessions(request: HttpRequest) -> HttpResponse:
    """End the session that the form names, or else all but the current one."""
    user, named = signed_in(request), request.POST.get("session")
    others = [
        it for it in sessions.sign_ins(user, request.session.session_key) if not it.is_current
    ]
    if count := sessions.end(user, [it for it in others if named in (None, it.id)]):
        messages.success(request, f"Ended {count:,} session{'s' * (count > 1)}.")
    else:
        messages.warning(request, "There was no such session. It may have ended already.")
    return redirect("account")
