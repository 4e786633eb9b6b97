"""Plans a new stack, and accepts the command that creates or adopts it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import IntegrityError
from msgspec import structs

from orchestrator.datatypes.change_sets import Intent, Terms
from orchestrator.datatypes.commands import Apply
from orchestrator.datatypes.status import Kind
from orchestrator.engine.plan.coverage import to_store
from orchestrator.engine.plan.plans import Plan
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import StackRecord
from orchestrator.engine.state.software_configs import site_of
from orchestrator.language.bundle import Source
from orchestrator.models import ChangeSet, Control, Project, Stack
from orchestrator.models.locking import writing

from .admission import DEFAULT_TIMEOUT_MINUTES, accepting
from .adoption import faults, is_free
from .approval import mark_applied, permit, submitting
from .preconditions import Refused
from .preview import preview
from .project_limits import check_rate, check_stack_count

STACK_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,254}")


class NameTaken(Refused):
    pass


def check_name(project: Project, name: str) -> None:
    if not STACK_NAME.fullmatch(name):
        rule = "Start with a letter, and use up to 255 letters, digits, '_', '.' or '-'."
        raise Refused(f"That is not a valid name for a stack. {rule}")
    if project.stacks.filter(name=name, parent=None, deleted_at=None).exists():
        raise NameTaken(f"This project already has a stack named '{name}'. Choose another name.")


def preview_create(
    runtime: Runtime,
    project: Project,
    name: str,
    source: Source,
    stack_id: str = "",
    **options: Any,
) -> Plan:
    """Plan a new stack, and store nothing. `options` are those of `Apply`."""
    check_name(project, name)
    check_stack_count(project, adding=1)
    graph = empty_graph(runtime, project, name, stack_id or runtime.new_id())
    return preview(runtime, project, graph, source, Apply(**options))


def empty_graph(runtime: Runtime, project: Project, name: str, stack_id: str) -> Graph:
    return Graph([StackRecord(stack_id, name, runtime.now())], [], site_of(project, runtime))


def create_stack(
    runtime: Runtime,
    project: Project,
    name: str,
    source: Source,
    *,
    by: str,
    timeout_minutes: int = DEFAULT_TIMEOUT_MINUTES,
    rollback: bool = False,
    tags: Sequence[str] = (),
    adopt: Mapping[str, Any] | None = None,
    former_id: str = "",
) -> Stack:
    """Plan a new stack and accept its create command.

    `adopt` is the `resources` of an export, to take over instead of creating any. The stack keeps
    the export's `former_id` if that is free, since templates write the stack's id on objects.
    """
    if adopt is not None and rollback:
        raise Refused("An adoption cannot be rolled back, since that would delete what it took.")
    check_rate(project, Kind.CREATE, runtime.now())
    stack_id, options = former_id if is_free(former_id) else "", {"adopts": adopt is not None}
    plan = preview_create(runtime, project, name, source, stack_id, rollback=rollback, **options)
    request = change_set_of(runtime, project, plan, by, Terms(timeout_minutes, tuple(tags)))
    request.payload = None if adopt is None else {"resources": adopt}
    return accept_creation(runtime, project, request, plan, by)


def change_set_of(
    runtime: Runtime, project: Project, plan: Plan, author: str, terms: Terms
) -> ChangeSet:
    """Describe a plan from `preview_create`. The result is not saved."""
    root = plan.graph.root
    change_set = ChangeSet(
        id=runtime.new_id(),
        project=project,
        name=root.name,
        intent=Intent.CREATE,
        summary=f"{'adopt' if plan.options.adopts else 'create'} {root.name}",
        created_at=runtime.now(),
        author=author,
        based_on=0,
        sequence=0,
        options=plan.options,
        terms=structs.replace(terms, stack_id=root.id),
        plan=to_store(plan),
    )
    change_set.source = plan.source
    return change_set


def accept_creation(
    runtime: Runtime, project: Project, request: ChangeSet, plan: Plan, by: str
) -> Stack:
    """Accept the create that a change set describes, whether that is stored or not."""
    for fault in (
        faults(request.payload["resources"], plan.outline, project) if request.payload else ()
    ):
        raise Refused(fault)
    stack_id, terms = request.terms.stack_id, request.terms
    try:
        with submitting(runtime), writing():
            stack = project.stacks.create(
                id=stack_id,
                root_id=stack_id,
                name=request.name,
                description=plan.description,
                created_at=runtime.now(),
            )
            Control.objects.create(root=stack)
            with accepting(runtime, stack, by) as admission:
                stored = permit(runtime, admission.approval, request)
                admission.revise(plan.source, terms, request.options.rollback)
                admission.tag(terms.tags or ())
                summary = "adopt" if request.options.adopts else ""
                details = {"arguments": request.options, "payload": request.payload}
                command = admission.accept(Kind.CREATE, summary, **details)
                check_stack_count(project, adding=0)
                if stored:
                    mark_applied(stored, command)
    except IntegrityError:  # someone took the name since it was checked
        check_name(project, request.name)
        raise
    return stack
