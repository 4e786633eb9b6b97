"""A stack's outputs, evaluated and stored whenever what they read may have changed."""

from typing import Any

from orchestrator.language.bundle import Bundle
from orchestrator.language.problems import TemplateError
from orchestrator.resources.nesting import Blueprint

from .frame import Frame, Identity
from .graph import Graph
from .records import ResourceRecord, StackRecord
from .workspace import Workspace


def live_frame(graph: Graph, stack: StackRecord, bundle: Bundle, blueprint: Blueprint) -> Frame:
    """A frame that reads the stack's rows as they are."""
    identity = Identity(stack.id, stack.name, graph.project_id)
    return Frame(
        bundle, blueprint, identity, lambda it: graph.instance(graph.current(stack.id, it))
    )


def store_outputs(workspace: Workspace, stack: StackRecord, frame: Frame) -> None:
    outputs: dict[str, Any] = {}
    template = frame.blueprint.template
    for name, output in template.outputs.items() if template else ():
        outputs[name] = {"value": None, "description": output.description}
        try:
            outputs[name]["value"] = frame.evaluate(output.value, output.where)
        except TemplateError as error:
            outputs[name]["error"] = str(error)
    stack.outputs = outputs
    workspace.journal.save(stack)


def refresh_outputs_above(workspace: Workspace, row: ResourceRecord) -> None:
    graph = workspace.graph
    for each in graph.lineage(row):
        stack = graph.stacks[each.stack_id]
        if stack.outputs:
            bundle = workspace.bundle(stack.revision)
            blueprint = Blueprint.of(bundle.template(stack.file), stack.parameters)
            store_outputs(workspace, stack, live_frame(graph, stack, bundle, blueprint))
