"""The first step: a draft's files, in the editor."""

import posixpath
import re
from contextlib import suppress
from dataclasses import asdict
from itertools import count
from secrets import token_urlsafe
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from dashboard.forms.examples import examples
from dashboard.forms.files import FilesForm
from dashboard.forms.parameters import adopt_typed_values
from dashboard.middleware.content_policy import allow_styles
from dashboard.models import Draft
from orchestrator import commands
from orchestrator.language.problems import TemplateError
from orchestrator.models import Project

from .autosave import autosave_token
from .steps import find_draft, redirect_to_problems, render_step


@never_cache
def page(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    return edit_files(request, find_draft(request, draft_id))


def edit_files(request: HttpRequest, draft: Draft) -> HttpResponse:
    return _submit(request, draft) if request.method == "POST" else _show(request, draft)


def _show(request: HttpRequest, draft: Draft) -> HttpResponse:
    form, nonce = FilesForm.of(draft), token_urlsafe()
    problems, is_refused = form.unreadable, False
    if "check" in request.GET:
        try:
            form.source()
        except TemplateError as error:
            problems, is_refused = list(error.problems), True
    response = render_step(
        request,
        draft,
        "files",
        is_refused,
        form=form,
        problems=problems,
        limits=asdict(settings.HEARTH_LIMITS) | {"files": settings.DATA_UPLOAD_MAX_NUMBER_FILES},
        autosave_token=autosave_token(draft, "files"),
        style_nonce=nonce,
        examples=examples().values() if draft.is_new else (),
        unfinished_drafts=draft.unfinished_siblings() if draft.is_new else (),
    )
    return allow_styles(response, nonce)


def _submit(request: HttpRequest, draft: Draft) -> HttpResponse:
    adopt_typed_values(draft)  # while the template still says which of them are hidden
    form = FilesForm.posted(request, draft.project_id, draft.source)
    form.keep_in(draft)
    if "arrange" in request.POST or draft.superseded_by():  # the page shows the guesses, or why
        draft.save()
        return redirect("draft-files", draft.id)
    with suppress(TemplateError):
        draft.source = form.source()
        draft.typed_files, draft.step = None, "parameters"
        draft.name = draft.name or free_name(draft.project, draft.source.template)
        draft.save()
        return redirect("draft-parameters", draft.id)
    draft.save()
    return redirect_to_problems(draft, "files")


def free_name(project: Project, path: str) -> str:
    """A name for a stack, after its template's file."""
    stem = re.sub(r"[^A-Za-z0-9_.-]+", "-", posixpath.splitext(posixpath.basename(path))[0])[:200]
    stem = stem if commands.STACK_NAME.fullmatch(stem) else "stack"
    taken = set(project.stacks.filter(parent=None, deleted_at=None).values_list("name", flat=True))
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)
