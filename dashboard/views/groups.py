"""What a scaling group's page fetches. Its members and their statuses come by the stack's feed."""

from http import HTTPStatus

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from dashboard.forms.replay import ReplayForm
from dashboard.presenters.scaling import chart as charts
from dashboard.presenters.scaling.decisions import decisions, explanation, retry_time
from dashboard.presenters.scaling.history import latest_sample, runs_since
from dashboard.presenters.scaling.replay import MOST_RULES, compare
from dashboard.presenters.scaling.rules import describe, in_words, rules_of
from orchestrator.autoscaling.snapshot import snapshot_of
from orchestrator.datatypes.autoscaler import AutoscalerMemory
from orchestrator.engine.state.loading import load_graph
from orchestrator.models import Autoscaler, Resource
from orchestrator.runtime.requests import runtime_of

from .access import find_stack, may_change


@never_cache
def scaling(request: HttpRequest, stack_id: str, resource_id: str) -> JsonResponse:
    group = _find_group(request, stack_id, resource_id)
    now, quoting = runtime_of(request).now(), may_change(request, group.root.project)
    rules, sample = rules_of(group), latest_sample(group)
    stored = Autoscaler.objects.filter(id=group.physical_id).values_list("memory", flat=True)
    memory = (stored.first() if rules else None) or AutoscalerMemory()
    return JsonResponse(
        {
            "explanation": explanation(group, memory),
            "evaluated_at": sample.time if sample and rules else None,
            "retry_at": retry if (retry := retry_time(memory)) and retry > now else None,
            "healthy": memory.healthy,
            "stable_revision": group.provenance.get("stable", {}).get("revision"),
            "rules": [describe(it, sample, now, quoting=quoting) for it in rules],
            **decisions(group),
        }
    )


@never_cache
def chart(request: HttpRequest, stack_id: str, resource_id: str) -> JsonResponse:
    group, runtime = _find_group(request, stack_id, resource_id), runtime_of(request)
    range_name, target = request.GET.get("range", ""), request.GET.get("target", "")
    if range_name and range_name not in charts.RANGES:
        error = f"Give one of these ranges: {', '.join(charts.RANGES)}."
        return JsonResponse({"error": error}, status=HTTPStatus.BAD_REQUEST)
    return JsonResponse(
        charts.chart(group, range_name, target, runtime.now(), runtime.scale_interval)
    )


@never_cache
def replay(request: HttpRequest, stack_id: str, resource_id: str) -> HttpResponse:
    """The replay's form, and its result once the form is filled in. Nothing is stored."""
    group, runtime = _find_group(request, stack_id, resource_id), runtime_of(request)
    graph, now = load_graph(group.root, runtime), runtime.now()
    row, rules = graph.scaling_group(group.physical_id), rules_of(group)
    actual = snapshot_of(graph, row, runtime.scale_interval).sizing if row else None
    context: dict[str, object] = {}
    if not (actual and actual.targets):
        context["obstacle"] = "The group has no target, so it has no load to replay."
    elif len(actual.targets) + len(actual.schedules) > MOST_RULES:
        context["obstacle"] = f"A replay takes at most {MOST_RULES} targets and schedules."
    else:
        context["form"] = form = ReplayForm(request.GET or None, actual, rules)
        if form.is_valid():
            since = charts.start_of(form.cleaned_data["range"], now)
            runs = runs_since(group, since, now, runtime.scale_interval)
            if result := compare(actual, form.tried(), runs):
                context |= {"result": result, "span": in_words(result.seconds)}
                context["interval"] = in_words(result.interval)
            else:
                context["obstacle"] = "This range has too few readings to replay."
    return render(request, "dashboard/parts/replay.html", context)


def _find_group(request: HttpRequest, stack_id: str, resource_id: str) -> Resource:
    stack = find_stack(request, stack_id)
    group = get_object_or_404(Resource, root=stack, id=resource_id)
    if not group.sizing:
        raise Http404
    group.root = stack
    return group
