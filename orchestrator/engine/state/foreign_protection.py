"""Finds protection in the project's other stacks, whose objects a delete may take along."""

from orchestrator.engine.runtime import Runtime
from orchestrator.models import Resource

from .graph import Graph
from .loading import load_graph
from .protection import how_to_lift, protector
from .records import ResourceRecord


def refusal_by_another_stack(graph: Graph, row: ResourceRecord, runtime: Runtime) -> str:
    """Say which protected object the cloud would delete with this row's. Empty if none."""
    own = {it.physical_id for it in graph.deleted_along_with(row) if not it.external}
    if not (ids := set(row.ids_deleted_with_it) - own):
        return ""
    live = Resource.objects.filter(root__project_id=graph.site.project_id, deleted_at=None)
    for held in live.filter(physical_id__in=ids).exclude(root_id=graph.root.id):
        other = load_graph(held.root, runtime)
        if held.id in other.resources and (found := protector(other, other.resources[held.id])):
            return f"in the stack '{other.root.name}', {how_to_lift(other, found)}"
    return ""
