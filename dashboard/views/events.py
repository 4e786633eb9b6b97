"""A stack's events, told as operations."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from dashboard.forms.events import EventsForm, OperationsForm
from dashboard.live import feed
from dashboard.presenters.operations import lines, newest_spans, summaries
from orchestrator.ops.consistent_reads import snapshot

from .access import about, find_stack

OPERATIONS_SHOWN, LINES_SHOWN = 25, 50


@never_cache
def page(request: HttpRequest, stack_id: str) -> HttpResponse:
    found = find_stack(request, stack_id)
    context = {"stack": found.root, "form": EventsForm(request.GET)}
    context["snapshot"] = {"sequence": feed.sequence(found.root_id)}
    return render(request, "dashboard/events.html", about(request, found.project) | context)


@never_cache
def operations(request: HttpRequest, stack_id: str) -> JsonResponse:
    """The newest operations, with the lines of those whose keys are in `open`, or of "all"."""
    stack, form = find_stack(request, stack_id), OperationsForm(request.GET)
    if not form.is_valid():
        name, [error, *_] = next(iter(form.errors.items()))
        return JsonResponse({"error": f"{name}: {error}"}, status=HTTPStatus.BAD_REQUEST)
    events, opened = form.filter(stack.events.all()), request.GET.getlist("open")
    limit = form.cleaned_data["operations"] or OPERATIONS_SHOWN
    with snapshot():
        spans = newest_spans(events, limit + 1)
        shown = summaries(stack, spans[:limit])
        for span, summary in zip(spans, shown, strict=False):
            if span.key in opened or "all" in opened:
                summary |= lines(stack, span, events, form.cleaned_data["lines"] or LINES_SHOWN)
    return JsonResponse({"operations": shown, "has_more": len(spans) > limit})
