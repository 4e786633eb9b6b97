"""Evaluates a stack's outputs and metadata again when their inputs may have changed."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from orchestrator.engine.eval.frame import Frame
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.language.problems import TemplateError
from orchestrator.resources.nesting import Blueprint

from .workspace import Workspace


def store_outputs(workspace: Workspace, stack: StackRecord, frame: Frame) -> None:
    outputs: dict[str, Any] = {}
    template = frame.blueprint.template
    for name, output in template.outputs.items() if template else ():
        outputs[name] = {"value": None, "description": output.description}
        try:
            if frame.allows(output.condition, output.where):
                outputs[name]["value"] = frame.evaluate(output.value, output.where)
        except TemplateError as error:
            outputs[name]["error"] = str(error)
            if heat := error.problems[0].heat_message:
                outputs[name]["heat_error"] = heat
    stack.outputs = outputs
    workspace.journal.save(stack)


def refresh_above(workspace: Workspace, row: ResourceRecord) -> None:
    refresh_from(workspace, workspace.graph.stacks[row.stack_id])


def refresh_from(workspace: Workspace, stack: StackRecord) -> None:
    refresh(workspace, [stack])
    if stack.parent_id:
        refresh_from(workspace, workspace.graph.stacks[stack.parent_id])


def refresh(workspace: Workspace, stacks: Iterable[StackRecord]) -> None:
    """Evaluate outputs and metadata again, but not properties. List children before parents."""
    for stack in filter(lambda stack: stack.has_template and stack.revision, stacks):
        with suppress(TemplateError):  # a limit may have been lowered since
            bundle = workspace.add_inline_templates(workspace.bundle(stack.revision), stack)
            if stack.file in bundle.files:
                blueprint = Blueprint.of(bundle.template(stack.file), stack.parameters)
                frame = workspace.frame(stack, bundle, blueprint)
                store_outputs(workspace, stack, frame)
                _store_metadata(workspace, stack, frame)


def _store_metadata(workspace: Workspace, stack: StackRecord, frame: Frame) -> None:
    for name, definition in frame.definitions.items():
        for row in workspace.graph.named(stack.id, name)[:1] if definition.metadata else ():
            if row.exists and row.metadata:
                with suppress(TemplateError):
                    row.metadata = frame.evaluate(definition.metadata, definition.where)
                    workspace.journal.save(row)
