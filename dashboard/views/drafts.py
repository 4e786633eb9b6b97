"""Create and update, in three steps: the files, the parameters, the plan."""

import posixpath
import re
from dataclasses import asdict
from functools import partial
from http import HTTPStatus
from itertools import count
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from dashboard.forms.examples import examples
from dashboard.presenters.causes import has_ended_badly, revision_to_retry
from dashboard.presenters.plans import PlanReport
from orchestrator import commands
from orchestrator.commands.preconditions import why_refused
from orchestrator.commands.preview import choices_for
from orchestrator.commands.quota_check import check_quota
from orchestrator.datatypes.status import Kind, State
from orchestrator.engine.plan.plans import Plan
from orchestrator.language.problems import TemplateError
from orchestrator.models import Project
from orchestrator.runtime.requests import runtime_of

from ..forms.files import BLANK, FilesForm
from ..forms.parameters import ParametersForm
from ..models import Draft
from .access import about, find_project, find_stack, signed_in


@never_cache
def new(request: HttpRequest, project_id: str) -> HttpResponse:
    project = find_project(request, project_id, to_change=True)
    draft = Draft(author=signed_in(request), project=project)
    draft.source = BLANK
    return _edit_files(request, draft)


@never_cache
def update(request: HttpRequest, stack_id: str) -> HttpResponse:
    draft, number = _draft_of_stack(request, stack_id), request.POST.get("based_on", "")
    if number.isdecimal() and len(number) < 10:  # the form was filled from that revision
        draft = _draft_of_stack(request, stack_id, int(number))
        draft.based_on = int(number)
    return _edit_files(request, draft)


@require_POST
def retry(request: HttpRequest, stack_id: str) -> HttpResponse:
    stack = find_stack(request, stack_id).root
    draft = _draft_of_stack(request, stack_id, number := revision_to_retry(stack).number)
    draft.repair = stack.commands.filter(revision=number, arguments__repair=True).exists()
    has_failure = stack.health.get("failed") or has_ended_badly(stack)
    if has_failure and number == stack.good_revision:  # no update to finish, so keep the scaling
        return _to_the_plan(draft, keep_sizes="on")
    return _to_the_plan(draft)


@require_POST
def repair(request: HttpRequest, stack_id: str) -> HttpResponse:
    """Plan an update that replaces what is marked unhealthy and, unless `only_marked`, fixes drift.

    It is to the last good revision, so that it does not spread a failed or cancelled update.
    """
    stack = find_stack(request, stack_id).root
    is_unfinished = stack.state != State.IN_PROGRESS and 0 < stack.good_revision < stack.revision
    draft = _draft_of_stack(request, stack_id, stack.good_revision if is_unfinished else None)
    draft.repair = "only_marked" not in request.POST
    return _to_the_plan(draft, keep_sizes="on", **({"unfinished": "on"} if is_unfinished else {}))


@require_POST
def go_back(request: HttpRequest, stack_id: str, number: int) -> HttpResponse:
    return _to_the_plan(_draft_of_stack(request, stack_id, number))


@require_POST
def plan_example(request: HttpRequest, project_id: str, name: str) -> HttpResponse:
    return _to_the_plan(_draft_of_example(request, project_id, name))


@require_POST
def run_example(request: HttpRequest, project_id: str, name: str) -> HttpResponse:
    """Create a stack from an example without showing a plan. Meant for scripts."""
    draft, author = _draft_of_example(request, project_id, name), request.user.get_username()
    try:
        stack = commands.create_stack(
            runtime_of(request), draft.project, draft.name, draft.source, by=author
        )
    except (commands.Refused, TemplateError) as refusal:
        messages.error(request, str(refusal))
        return redirect("stacks", draft.project_id)
    return redirect("stack", stack.id)


@never_cache
def files(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    return _edit_files(request, _find_draft(request, draft_id))


@never_cache
def parameters(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = _find_draft(request, draft_id)
    if request.method != "POST":
        return _step(request, draft, "parameters", form=ParametersForm(draft))
    form, problems = ParametersForm(draft, request.POST), []
    form.save(runtime_of(request).now())
    if "back" in request.POST:
        return redirect("draft-files", draft.id)
    try:
        if form.is_valid():
            _preview(request, draft)
            return redirect("draft-plan", draft.id)
    except TemplateError as error:
        problems = list(error.problems)
    # Build the form again, so that it shows which secrets are now set.
    form = ParametersForm(draft, request.POST)
    return _step(request, draft, "parameters", form=form, problems=problems, is_refused=True)


@never_cache
@require_GET
def choices(request: HttpRequest, draft_id: UUID) -> JsonResponse:
    """The cloud's values for a constraint.

    The form fetches them after it loads, so that a slow cloud does not delay it.
    """
    draft, constraint = _find_draft(request, draft_id), request.GET.get("constraint", "")
    return JsonResponse(
        {
            "choices": choices_for(
                runtime_of(request), draft.project, draft.stack_id or "", constraint
            )
        }
    )


@never_cache
def plan(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft, is_post = _find_draft(request, draft_id), request.method == "POST"
    keep_sizes = "keep_sizes" in (request.POST if is_post else request.GET)
    context: dict[str, Any] = {"keep_sizes": keep_sizes, "is_refused": is_post}
    context["unfinished"] = "unfinished" in request.GET and draft.based_on
    if draft.superseded_by():
        return _step(request, draft, "plan", **context)
    try:
        if is_post:
            try:
                return _apply(request, draft)
            except commands.PlanChanged as change:
                messages.warning(request, f"{change} Nothing was done. This is the new plan.")
        if draft.stack:
            context["obstacle"] = why_refused(draft.stack, Kind.UPDATE)
        drawn = _preview(request, draft, keep_sizes=keep_sizes)
        context["report"] = PlanReport(drawn)
        context["problems"] = drawn.problems
        context["quota_check"] = room = check_quota(runtime_of(request), draft.project, drawn)
        context["is_short"] = any(need.is_short for need in room.needs)
        context["is_moving"] = drawn.is_moving
        if draft.stack:
            author = request.user.get_username()
            context["change_set"] = commands.propose_update(
                runtime_of(request), draft.stack, drawn, by=author
            )
    except TemplateError as error:
        context["problems"] = error.problems
    except commands.Refused as refusal:
        context["obstacle"] = str(refusal)
    return _step(request, draft, "plan", **context)


def _to_the_plan(draft: Draft, **query: str) -> HttpResponse:
    draft.save()
    return redirect(reverse("draft-plan", args=[draft.id], query=query))


def _edit_files(request: HttpRequest, draft: Draft) -> HttpResponse:
    show = partial(_step, request, draft, "files", limits=_upload_limits())
    if request.method != "POST":
        return show(form=FilesForm.of(draft.project_id, draft.source), examples=examples().values())
    form = FilesForm.posted(request, draft.project_id, draft.source)
    if "arrange" in request.POST:  # show the guesses before acting on them
        return show(form=form, problems=form.unreadable)
    if draft.superseded_by():
        return show(form=form, is_refused=True)
    try:
        draft.source = form.source()
    except TemplateError as error:
        return show(form=form, problems=error.problems, is_refused=True)
    draft.name = draft.name or _free_name(draft.project, draft.source.template)
    draft.save()
    return redirect("draft-parameters", draft.id)


def _upload_limits() -> dict[str, Any]:
    return asdict(settings.HEARTH_LIMITS) | {"files": settings.DATA_UPLOAD_MAX_NUMBER_FILES}


def _preview(request: HttpRequest, draft: Draft, *, keep_sizes: bool = False) -> Plan:
    if draft.stack:
        terms = {"keep_sizes": keep_sizes, "rollback": draft.rollback, "repair": draft.repair}
        drawn = commands.preview_update(runtime_of(request), draft.stack, draft.source, **terms)
    else:
        drawn = commands.preview_create(
            runtime_of(request), draft.project, draft.name, draft.source
        )
    if drawn.source != draft.source:  # Keep what the plan fetched, so that the same is applied.
        draft.source = drawn.source
        draft.save()
    return drawn


def _apply(request: HttpRequest, draft: Draft) -> HttpResponse:
    if request.POST.get("edition", draft.edition) != draft.edition:
        raise commands.PlanChanged("The files or parameters were edited after that plan was made.")
    terms: dict[str, Any] = {"by": request.user.get_username()}
    terms["timeout_minutes"] = draft.timeout_minutes
    if stack := draft.stack:
        commands.apply_change_set(
            runtime_of(request), stack, request.POST.get("change_set", ""), **terms
        )
    else:
        terms["rollback"] = draft.rollback
        stack = commands.create_stack(
            runtime_of(request), draft.project, draft.name, draft.source, **terms
        )
    draft.delete()
    return redirect("stack", stack.id)


def _step(
    request: HttpRequest, draft: Draft, step: str, is_refused: bool = False, **context: Any
) -> HttpResponse:
    context |= about(request, draft.project) | {"draft": draft, "step": step}
    context["superseded_by"] = draft.superseded_by()
    for key, is_error in (("errors", True), ("warnings", False)):
        context[key] = [it for it in context.get("problems", ()) if it.is_error is is_error]
    status = HTTPStatus.BAD_REQUEST if is_refused else HTTPStatus.OK
    return render(request, f"dashboard/draft_{step}.html", context, status=status)


def _find_draft(request: HttpRequest, draft_id: UUID) -> Draft:
    draft = get_object_or_404(Draft, id=draft_id, author=signed_in(request))
    draft.project = find_project(request, draft.project_id, to_change=True)
    return draft


def _draft_of_stack(request: HttpRequest, stack_id: str, number: int | None = None) -> Draft:
    """A draft based on the given revision, by default the one in effect."""
    stack = find_stack(request, stack_id, to_change=True).root
    revision = standing = stack.effective_revision()
    if number is not None:
        revision = get_object_or_404(stack.revisions, number=number)
    draft = Draft(author=signed_in(request), project=stack.project, stack=stack, name=stack.name)
    draft.source, draft.timeout_minutes = revision.source, revision.timeout_minutes
    # Keep rollback on if the latest revision had it, even if that one was rolled back.
    draft.rollback = revision.rollback or stack.latest_revision().rollback
    draft.based_on = standing.number
    return draft


def _draft_of_example(request: HttpRequest, project_id: str, name: str) -> Draft:
    project = find_project(request, project_id, to_change=True)
    if name not in examples() or not project.is_simulated:
        raise Http404
    draft = Draft(author=signed_in(request), project=project, name=_free_name(project, name))
    draft.source = examples()[name].source
    return draft


def _free_name(project: Project, path: str) -> str:
    """A name for a stack, after its template's file."""
    stem = re.sub(r"[^A-Za-z0-9_.-]+", "-", posixpath.splitext(posixpath.basename(path))[0])[:200]
    stem = stem if commands.STACK_NAME.fullmatch(stem) else "stack"
    taken = set(project.stacks.filter(parent=None, deleted_at=None).values_list("name", flat=True))
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)
