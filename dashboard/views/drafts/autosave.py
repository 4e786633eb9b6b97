"""Stores a step's form in its draft while the user types.

It must work after the session has expired, since the user finds that out only when they submit.
So the page carries a signed token. The token lets its holder store one step of one draft. It
reads nothing and applies nothing.
"""

from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core import signing
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, JsonResponse
from django.middleware.csrf import get_token
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from dashboard.forms.files import FilesForm
from dashboard.models import Draft
from orchestrator.models import Project, Revocation

TOKEN_LIFE_WITHOUT_SESSION = timedelta(days=1)
_SALT = "hearth.autosave"


def autosave_token(draft: Draft, step: str) -> str:
    claims: dict[str, Any] = {"draft": str(draft.id), "step": step, "project": draft.project_id}
    claims |= {"author": draft.author_id, "access": _access_stamp(draft.author)}
    if draft.is_new:  # the first save creates it, so that merely opening a form stores nothing
        claims["start"] = {"stack": draft.stack_id, "revision": draft.based_on}
    return signing.dumps(claims, salt=_SALT)


@csrf_exempt  # another site cannot know the token
@login_not_required
@require_POST
def save(request: HttpRequest) -> JsonResponse:
    is_signed_in = request.user.is_authenticated
    max_age = None if is_signed_in else TOKEN_LIFE_WITHOUT_SESSION
    try:
        claims = signing.loads(request.POST.get("autosave", ""), salt=_SALT, max_age=max_age)
    except signing.BadSignature:
        return JsonResponse({}, status=HTTPStatus.FORBIDDEN)
    if is_signed_in and request.user.pk != claims["author"]:
        return JsonResponse({}, status=HTTPStatus.CONFLICT)
    if not is_signed_in and not _still_has_access(claims):
        return JsonResponse({}, status=HTTPStatus.FORBIDDEN)
    try:
        draft, step = _draft_of(claims), claims["step"]
    except ObjectDoesNotExist:
        return JsonResponse({}, status=HTTPStatus.NOT_FOUND)
    if step == "files":
        FilesForm.posted(request, draft.project_id, draft.source).keep_in(draft)
    else:
        draft.typed_values, draft.step = request.POST.dict(), step
    typed = [f"typed_{'files' if step == 'files' else 'values'}", "step", "saved_at"]
    draft.save(update_fields=None if draft.is_new else typed)
    return JsonResponse(
        {
            "url": reverse(f"draft-{step}", args=[draft.id]),
            "token": autosave_token(draft, step) if is_signed_in else None,
            "csrfToken": get_token(request),  # signing in again, in another tab, changes it
        }
    )


def _access_stamp(user: User) -> str:
    """Changes when the user's password does, or their access is revoked."""
    state = f"{user.get_session_auth_hash()} {Revocation.newest(user)}"
    return salted_hmac(_SALT, state, algorithm="sha256").hexdigest()


def _still_has_access(claims: dict[str, Any]) -> bool:
    author = User.objects.filter(pk=claims["author"], is_active=True).first()
    return author is not None and _access_stamp(author) == claims["access"]


def _draft_of(claims: dict[str, Any]) -> Draft:
    author = User.objects.get(pk=claims["author"])
    project = Project.objects.changeable_by(author).get(id=claims["project"])
    drafts = Draft.objects.filter(id=claims["draft"])
    if "start" not in claims or drafts.exists():
        return drafts.get()
    if stack_id := claims["start"]["stack"]:
        revision = claims["start"]["revision"]
        draft = Draft.of_stack(author, project.stacks.get(id=stack_id), revision)
        draft.based_on = revision
    else:
        draft = Draft.blank(author, project)
    draft.id = claims["draft"]
    return draft
