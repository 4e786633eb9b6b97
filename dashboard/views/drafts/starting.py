"""The ways to start a draft, and to discard one."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from dashboard.forms.examples import examples
from dashboard.models import Draft
from dashboard.presenters.causes import has_ended_badly, revision_to_retry
from orchestrator import commands
from orchestrator.datatypes.status import Action, State
from orchestrator.language.problems import TemplateError
from orchestrator.models import Revision
from orchestrator.runtime.requests import runtime_of

from ..access import find_project, find_stack, signed_in
from .files import edit_files, free_name
from .steps import find_draft


@never_cache
def new(request: HttpRequest, project_id: str) -> HttpResponse:
    project = find_project(request, project_id, to_change=True)
    return edit_files(request, Draft.blank(signed_in(request), project))


@never_cache
def update(request: HttpRequest, stack_id: str) -> HttpResponse:
    draft, number = _draft_of_stack(request, stack_id), request.POST.get("based_on", "")
    if number.isdecimal() and len(number) < 10:  # the form was filled from that revision
        draft = _draft_of_stack(request, stack_id, int(number))
        draft.based_on = int(number)
    return edit_files(request, draft)


@require_POST
def retry(request: HttpRequest, stack_id: str) -> HttpResponse:
    stack = find_stack(request, stack_id).root
    draft = _draft_of_stack(request, stack_id, number := revision_to_retry(stack).number)
    draft.repair = stack.commands.filter(revision=number, arguments__repair=True).exists()
    is_rolled_back = stack.action == Action.ROLLBACK
    has_failure = stack.health.get("failed") or has_ended_badly(stack) or is_rolled_back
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


@require_POST
def discard(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = find_draft(request, draft_id)
    draft.delete()
    messages.success(request, "The draft was discarded.")
    if draft.stack_id:
        return redirect("update", draft.stack_id)
    return redirect("new", draft.project_id)


def _to_the_plan(draft: Draft, **query: str) -> HttpResponse:
    draft.save()
    return redirect(reverse("draft-plan", args=[draft.id], query=query))


def _draft_of_stack(request: HttpRequest, stack_id: str, number: int | None = None) -> Draft:
    stack = find_stack(request, stack_id, to_change=True).root
    try:
        return Draft.of_stack(signed_in(request), stack, number)
    except Revision.DoesNotExist:
        raise Http404 from None


def _draft_of_example(request: HttpRequest, project_id: str, name: str) -> Draft:
    project = find_project(request, project_id, to_change=True)
    if name not in examples() or not project.is_simulated:
        raise Http404
    draft = Draft(author=signed_in(request), project=project, name=free_name(project, name))
    draft.source = examples()[name].source
    return draft
