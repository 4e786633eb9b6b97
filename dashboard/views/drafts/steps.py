"""What the three steps share."""

from collections.abc import Iterable
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from dashboard.models import Draft
from orchestrator import commands
from orchestrator.engine.plan.plans import Plan
from orchestrator.language.problems import Problem
from orchestrator.runtime.requests import runtime_of

from ..access import about, find_project, signed_in


def find_draft(request: HttpRequest, draft_id: UUID) -> Draft:
    draft = get_object_or_404(Draft, id=draft_id, author=signed_in(request))
    draft.project = find_project(request, draft.project_id, to_change=True)
    return draft


def preview(request: HttpRequest, draft: Draft, **options: bool) -> Plan:
    if draft.stack:
        terms = {**options, "rollback": draft.rollback, "repair": draft.repair}
        return commands.preview_update(runtime_of(request), draft.stack, draft.source, **terms)
    return commands.preview_create(runtime_of(request), draft.project, draft.name, draft.source)


def redirect_to_problems(draft: Draft, step: str) -> HttpResponse:
    """Redirect to a step that was refused. With `?check`, its page validates the draft again."""
    return redirect(reverse(f"draft-{step}", args=[draft.id]) + "?check")


def render_step(
    request: HttpRequest, draft: Draft, step: str, is_refused: bool = False, **context: Any
) -> HttpResponse:
    context |= about(request, draft.project) | {"draft": draft, "step": step}
    context["superseded_by"] = draft.superseded_by()
    for key, is_error in (("errors", True), ("warnings", False)):
        context[key] = [it for it in context.get("problems", ()) if it.is_error is is_error]
    status = HTTPStatus.BAD_REQUEST if is_refused else HTTPStatus.OK
    return render(request, f"dashboard/draft_{step}.html", context, status=status)


def as_json(problems: Iterable[Problem]) -> list[dict[str, Any]]:
    return [
        {
            "file": it.file,
            "line": it.line,
            "place": it.place,
            "severity": it.severity,
            "text": f"{it.what} {it.advice}".strip(),
        }
        for it in problems
    ]
