"""The last step: a draft's plan, and applying it."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache

from dashboard.forms.parameters import adopt_typed_values
from dashboard.models import Draft
from orchestrator import commands
from orchestrator.commands.preconditions import why_refused
from orchestrator.commands.quota_check import check_quota
from orchestrator.datatypes.change_sets import Approval, Terms
from orchestrator.datatypes.status import Kind
from orchestrator.language.problems import TemplateError
from orchestrator.reports.plans import PlanReport
from orchestrator.runtime.requests import runtime_of

from ..confirmation import require_name
from .steps import find_draft, preview, render_step

_OPTIONS = ("keep_sizes", "back_up")
"""The options of an update that have a checkbox on its plan."""


@never_cache
def page(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = find_draft(request, draft_id)
    if draft.has_edited_files or not draft.has_template:
        messages.warning(request, "These edits are in no plan yet. Press Continue to plan them.")
        return redirect("draft-files", draft.id)
    adopt_typed_values(draft)
    return _submit(request, draft) if request.method == "POST" else _show(request, draft)


def _show(request: HttpRequest, draft: Draft) -> HttpResponse:
    options = {name: name in request.GET for name in _OPTIONS}
    context: dict[str, Any] = dict(options)
    context["unfinished"] = "unfinished" in request.GET and draft.based_on
    if draft.superseded_by():
        return render_step(request, draft, "plan", **context)
    try:
        if draft.stack:
            context["obstacle"] = why_refused(draft.stack, Kind.UPDATE)
        drawn = preview(request, draft, **options)
        if drawn.source != draft.source:  # Keep what the plan fetched, so that the same is applied.
            draft.source = drawn.source
            draft.save()
        context["report"] = PlanReport(drawn)
        context["problems"] = drawn.problems
        context["quota_check"] = room = check_quota(runtime_of(request), draft.project, drawn)
        context["is_short"] = any(need.is_short for need in room.needs)
        context["is_moving"] = drawn.is_moving
        context["needs_approval"] = draft.project.approval == Approval.ALL
        if draft.stack:
            terms, by = Terms(draft.timeout_minutes), request.user.get_username()
            stored = commands.propose(runtime_of(request), draft.stack, drawn, by=by, terms=terms)
            context |= {"change_set": stored, "needs_approval": commands.needs_approval(stored)}
            context["changed_settings"] = list(commands.changed_settings(draft.stack, drawn, terms))
    except TemplateError as error:
        context["problems"] = error.problems
    except commands.Refused as refusal:
        context["obstacle"] = str(refusal)
    return render_step(request, draft, "plan", **context)


def _submit(request: HttpRequest, draft: Draft) -> HttpResponse:
    try:
        if not draft.superseded_by():
            return _apply(request, draft)
    except commands.NeedsApproval as held:
        return redirect(held.change_set)  # the draft stays, in case the plan is rejected
    except commands.PlanChanged as change:
        messages.warning(request, f"{change} Nothing was done. This is the new plan.")
    except (commands.Refused, TemplateError) as refusal:
        messages.error(request, f"Nothing was done. {refusal}")
    query = request.GET.dict() | {name: "on" for name in _OPTIONS if name in request.POST}
    return redirect(reverse("draft-plan", args=[draft.id], query=query))


def _apply(request: HttpRequest, draft: Draft) -> HttpResponse:
    if request.POST.get("edition", draft.edition) != draft.edition:
        raise commands.PlanChanged("The files or parameters were edited after that plan was made.")
    runtime, by = runtime_of(request), request.user.get_username()
    if stack := draft.stack:
        require_name(request, stack)  # the form of a harmless plan has it filled in
        stored = stack.change_sets.filter(id=request.POST.get("change_set", ""), author=by).first()
        if stored is None:
            raise commands.PlanChanged("That plan is no longer kept.")
        commands.apply_change_set(runtime, stored, by=by)
    else:
        terms: dict[str, Any] = {
            "timeout_minutes": draft.timeout_minutes,
            "rollback": draft.rollback,
        }
        stack = commands.create_stack(
            runtime, draft.project, draft.name, draft.source, by=by, **terms
        )
    draft.delete()
    return redirect("stack", stack.id)
