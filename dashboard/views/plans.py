"""A project's stored plans, and the page where one is approved, rejected or applied."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from dashboard.forms.safeguards import ApprovalForm
from dashboard.presenters.change_sets import shown_change_set, without_files
from dashboard.presenters.revisions import files_changed_by
from orchestrator import commands
from orchestrator.datatypes.change_sets import OPEN, Intent, Review
from orchestrator.language.problems import TemplateError
from orchestrator.models import ChangeSet
from orchestrator.reports.plans import ENTRIES_SHOWN, PlanReport
from orchestrator.runtime.requests import runtime_of

from .access import about, find_project
from .confirmation import require_name
from .safeguards import may_require_approval

PLANS_SHOWN = 50


@never_cache
def listing(request: HttpRequest, project_id: str) -> HttpResponse:
    project, now = find_project(request, project_id), runtime_of(request).now()
    submitted = project.change_sets.filter(Q(state=Review.PENDING) | ~Q(reviewer=""))
    pages = Paginator(without_files(submitted).order_by("-created_at"), PLANS_SHOWN)
    context = {
        "page": (page := pages.get_page(request.GET.get("page"))),
        "plans": [shown_change_set(it, now) for it in page],
        "form": ApprovalForm(initial={"level": project.approval}),
        "is_owner": may_require_approval(request, project),
    }
    return render(request, "dashboard/plans.html", about(request, project) | context)


@never_cache
def page(request: HttpRequest, plan_id: str) -> HttpResponse:
    change_set = get_object_or_404(ChangeSet, id=plan_id)
    is_post = request.method == "POST"
    change_set.project = project = find_project(request, change_set.project_id, to_change=is_post)
    if change_set.root:
        change_set.root.project = project
    if is_post:
        return _act(request, change_set)
    shown = shown_change_set(change_set, runtime_of(request).now())
    context = about(request, project) | {"plan": shown, "change_set": change_set}
    context["steps"] = change_set.plan.steps[:ENTRIES_SHOWN]
    if shown.state in OPEN and context["may_change"]:  # readers are shown no values
        context |= _as_it_is_now(request, change_set)
    return render(request, "dashboard/plan.html", context)


def _as_it_is_now(request: HttpRequest, change_set: ChangeSet) -> dict[str, Any]:
    context: dict[str, Any] = {
        "is_open": True,
        "needs_approval": commands.needs_approval(change_set),
    }
    try:
        if plan := commands.current_plan(runtime_of(request), change_set):
            context |= {"report": PlanReport(plan), "warnings": plan.problems}
            if change_set.content:
                context["files"] = files_changed_by(change_set)
            if change_set.root and change_set.intent == Intent.UPDATE:
                changed = commands.changed_settings(change_set.root, plan, change_set.terms)
                context["changed_settings"] = list(changed)
    except (commands.Refused, TemplateError) as refusal:
        context["obstacle"] = str(refusal)
    return context


def _act(request: HttpRequest, change_set: ChangeSet) -> HttpResponse:
    runtime, by = runtime_of(request), request.user.get_username()
    reviews = {"approve": commands.approve, "reject": commands.reject}
    try:
        if review := reviews.get(action := request.POST.get("action", "")):
            review(runtime, change_set, by=by, comment=request.POST.get("comment", "").strip())
        elif action == "apply":
            if change_set.root and change_set.destroys and not commands.needs_approval(change_set):
                require_name(request, change_set.root)
            return redirect("stack", commands.apply_change_set(runtime, change_set, by=by).id)
        else:
            raise BadRequest
    except commands.NeedsApproval as held:
        return redirect(held.change_set)
    except (commands.Refused, TemplateError) as refusal:
        messages.error(request, f"Nothing was done. {refusal}")
    return redirect(change_set)
