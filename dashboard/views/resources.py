"""One resource's page. Its status comes by the stack's feed, and the rest on demand."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from dashboard.live import feed
from dashboard.presenters.file_names import FileNames
from dashboard.presenters.origins import origin
from dashboard.presenters.scaling.chart import RANGES
from orchestrator.datatypes.status import State
from orchestrator.language.values import masked
from orchestrator.models import Resource, Stack
from orchestrator.resources.configs import Config
from orchestrator.resources.nesting import NestedType
from orchestrator.resources.registry import implementation, installed_types

from .access import about, find_stack, may_change
from .sandbox import traffic_control


@never_cache
def page(request: HttpRequest, stack_id: str, resource_id: str) -> HttpResponse:
    stack = find_stack(request, stack_id)
    lineage = _lineage(get_object_or_404(Resource, root=stack, id=resource_id))
    context: dict[str, object] = {"stack": stack, "resource": lineage[-1], "holders": lineage[:-1]}
    context["type_name"] = FileNames(stack.id).shorten(lineage[-1].type_name)
    context["has_reference"] = lineage[-1].implementation in installed_types()
    context["snapshot"] = feed.opening(stack.id, *(it.id for it in lineage))
    context |= about(request, stack.project)
    kind = implementation(lineage[-1].implementation)
    if isinstance(kind, NestedType) and kind.is_group:
        context |= {"is_group": True, "ranges": RANGES}
        if context["may_change"] and stack.project.is_simulated:
            context |= traffic_control(request, stack.project)
    return render(request, "dashboard/resource.html", context)


@never_cache
def facts(request: HttpRequest, stack_id: str, resource_id: str) -> JsonResponse:
    """A resource's details. As in the API, readers get nothing that the template says."""
    stack = find_stack(request, stack_id)
    resource = get_object_or_404(Resource, root=stack, id=resource_id)
    is_member = may_change(request, stack.project)
    # A rollback overwrites a resource's reason, and a refusal never sets it.
    failures = stack.events.filter(resource_id=resource.id, state=State.FAILED)
    recent = failures.filter(command__gte=stack.command).order_by("number")
    blame = recent.values_list("reason", flat=True).last() or resource.reason
    properties = FileNames(stack.id).shorten(masked(resource.properties)) if is_member else {}
    is_script = isinstance(implementation(resource.implementation), Config)
    return JsonResponse(
        {
            "origin": origin(_lineage(resource), blame, quoting=is_member),
            "properties": properties,
            "attributes": masked(_attributes(resource)) if is_member or not is_script else {},
        }
    )


def _lineage(resource: Resource) -> list[Resource]:
    """The resource's ancestors from the top level down, ending with the resource itself."""
    owner = resource.stack.owner_id
    return [*_lineage(Resource.objects.get(id=owner)), resource] if owner else [resource]


def _attributes(resource: Resource) -> dict[str, object]:
    if nested := Stack.objects.filter(root=resource.root_id, owner_id=resource.id).first():
        return {name: output.get("value") for name, output in nested.outputs.items()}
    declared = implementation(resource.implementation).attributes
    return {name: resource.attributes[name] for name in declared if name in resource.attributes}
