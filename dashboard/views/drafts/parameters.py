"""The second step: a draft's name and parameter values."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from dashboard.forms.parameters import ParametersForm, adopt_typed_values
from dashboard.models import Draft
from orchestrator.commands.preview import choices_for
from orchestrator.language.problems import Problem, TemplateError
from orchestrator.runtime.requests import runtime_of

from .autosave import autosave_token
from .steps import as_json, find_draft, preview, redirect_to_problems, render_step


@never_cache
def page(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = find_draft(request, draft_id)
    if not draft.has_template:
        return redirect("draft-files", draft.id)
    return _submit(request, draft) if request.method == "POST" else _show(request, draft)


@require_POST
def problems(request: HttpRequest, draft_id: UUID) -> JsonResponse:
    """What is still wrong with the posted values. Nothing is stored."""
    draft = find_draft(request, draft_id)
    if not draft.has_template:
        return JsonResponse({"fields": {}, "problems": []})
    form = ParametersForm(draft, request.POST)
    form.keep_in_draft()
    fields = {field.name: " ".join(map(str, field.errors)) for field in form if field.errors}
    found = None if fields else as_json(_refusal(request, draft))
    return JsonResponse({"fields": fields, "problems": found})


@never_cache
@require_GET
def choices(request: HttpRequest, draft_id: UUID) -> JsonResponse:
    """The cloud's values for a constraint.

    The form fetches them after it loads, so that a slow cloud does not delay it.
    """
    draft, constraint = find_draft(request, draft_id), request.GET.get("constraint", "")
    return JsonResponse(
        {
            "choices": choices_for(
                runtime_of(request), draft.project, draft.stack_id or "", constraint
            )
        }
    )


def _show(request: HttpRequest, draft: Draft) -> HttpResponse:
    adopt_typed_values(draft)
    form, found = ParametersForm(draft), []
    if "check" in request.GET:
        form = ParametersForm(draft, {field.name: field.value() for field in form})
        found = _refusal(request, draft) if form.is_valid() else []
    return render_step(
        request,
        draft,
        "parameters",
        bool(found or form.errors),
        form=form,
        problems=found,
        autosave_token=autosave_token(draft, "parameters"),
    )


def _submit(request: HttpRequest, draft: Draft) -> HttpResponse:
    form = ParametersForm(draft, request.POST)
    form.save(runtime_of(request).now())
    if "back" in request.POST:
        return redirect("draft-files", draft.id)
    if form.errors or _refusal(request, draft):
        return redirect_to_problems(draft, "parameters")
    return redirect("draft-plan", draft.id)


def _refusal(request: HttpRequest, draft: Draft) -> list[Problem]:
    """The problems that stop the draft from being planned, if there are any."""
    try:
        preview(request, draft)
    except TemplateError as error:
        return list(error.problems)
    return []
