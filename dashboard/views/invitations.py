"""The page behind an invitation's link."""

from http import HTTPStatus

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from orchestrator.commands import Refused, memberships

from ..forms.accounts import NewAccountForm
from .sign_in import LOCAL_BACKEND

_TEMPLATE = "registration/invitation.html"


@login_not_required
@never_cache
def page(request: HttpRequest, token: str) -> HttpResponse:
    """Someone who is signed in joins as themselves. Anyone else creates an account."""
    if (invitation := memberships.find_invitation(token)) is None:
        return render(request, _TEMPLATE, status=HTTPStatus.NOT_FOUND)
    is_post, refusal = request.method == "POST", ""
    form = NewAccountForm(request.POST if is_post else None)
    known = request.user if isinstance(request.user, User) else None
    if is_post and (known or form.is_valid()):
        try:
            joined = memberships.accept(token, known or form.save(commit=False))
        except Refused as error:
            refusal = str(error)
        else:
            if not known:
                login(request, joined.user, LOCAL_BACKEND)
            messages.success(request, f"You have joined {joined.project} as {joined.role}.")
            return redirect("stacks", joined.project_id)
    context = {"invitation": invitation, "form": form, "refusal": refusal}
    return render(
        request, _TEMPLATE, context, status=HTTPStatus.BAD_REQUEST if is_post else HTTPStatus.OK
    )
