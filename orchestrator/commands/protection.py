"""Protects a stack or a resource from deletion, and refuses the requests that protection forbids.

The engine's guard has the last word. These checks come first, so that nothing is half done.
"""

from collections.abc import Iterator
from contextlib import nullcontext

from orchestrator.datatypes import events
from orchestrator.datatypes.change_sets import Intent, Terms, Verb
from orchestrator.datatypes.commands import Outcome
from orchestrator.datatypes.status import Kind, Protection, Role
from orchestrator.engine.groups.members import count_protected
from orchestrator.engine.plan.plans import Plan
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.loading import load_graph
from orchestrator.engine.state.protection import how_to_lift, protected_rows, protector
from orchestrator.language.problems import Problem, Severity
from orchestrator.models import Resource, Stack

from .admission import Admission, accepting, editing
from .approval import once_approved, submitting
from .preconditions import Protected, Refused, why_refused


def protect_stack(runtime: Runtime, stack: Stack, enabled: bool, *, by: str) -> None:
    with submitting(runtime), accepting(runtime, stack, by) as admission:
        if enabled == stack.is_protected:
            return
        if enabled and (refusal := why_refused(stack, Kind.DELETE)):
            raise Refused(refusal)
        lifting = once_approved(admission, Intent.UNPROTECT, f"unprotect {stack.name}")
        with nullcontext() if enabled else lifting:
            admission.configure(f"{'' if enabled else 'un'}protect the stack", is_protected=enabled)


def protect_resource(runtime: Runtime, resource: Resource, enabled: bool, *, by: str) -> None:
    """Protect a resource from deletion, removal and replacement, or lift that."""
    root = resource.root
    with submitting(runtime), editing(runtime, root, Kind.DELETE) as (graph, journal):
        row = graph.resources.get(resource.id)
        if row is None or (enabled and not (row.role == Role.CURRENT and not row.is_unstarted)):
            raise Refused(f"'{resource.name}' is not in use, so there is nothing to protect.")
        if not enabled and row.protection == Protection.BY_ENVIRONMENT:
            raise Protected(how_to_lift(graph, row))
        if enabled == bool(row.protection & Protection.BY_HAND):
            return
        summary = f"{'' if enabled else 'un'}protect {graph.path(row)}"
        with accepting(runtime, root, by) as admission:
            terms = Terms(resource_id=row.id)
            lifting = once_approved(admission, Intent.UNPROTECT, f"{summary} in {root.name}", terms)
            with nullcontext() if enabled else lifting:
                done = Outcome.COMPLETE
                command = admission.record(Kind.CONFIGURE, summary, done, resource_id=row.id)
        journal.set_protection(row, Protection.BY_HAND, enabled)
        journal.for_command(command.id).remark(row, events.ProtectedFromDeletion(enabled))


def check_deletion(admission: Admission, resource_id: str = "") -> None:
    """Raise `Protected` if the stack, or this resource of it, may not be deleted."""
    stack = admission.stack
    if stack.is_protected:
        raise Protected(f"The stack '{stack.name}' is protected. Lift its protection first.")
    check_contents(admission.runtime, stack, resource_id)


def check_contents(runtime: Runtime, root: Stack, resource_id: str = "") -> None:
    """Raise `Protected` if this resource, or else the whole stack, holds a protected object."""
    if (graph := _graph_if_any_is_protected(runtime, root)) is None:
        return
    rows = [graph.resources.get(resource_id)] if resource_id else graph.rows(graph.root)
    for row in filter(None, rows):
        if found := protector(graph, row):
            raise Protected(how_to_lift(graph, found))


def check_size(runtime: Runtime, group: Resource, size: int) -> None:
    """Raise `Protected` if a group of this size has no room for the members that it must keep."""
    graph = _graph_if_any_is_protected(runtime, group.root)
    if graph and size < (kept := count_protected(graph, graph.stacks[group.physical_id])):
        raise Protected(f"{kept} of the members are protected, or hold a resource that is.")


def _graph_if_any_is_protected(runtime: Runtime, root: Stack) -> Graph | None:
    protected = Resource.objects.filter(root=root, deleted_at=None).exclude(protection=0)
    return load_graph(root, runtime) if protected.exists() else None


def check_plan(plan: Plan) -> list[Problem]:
    """Raise `Protected` if a plan destroys a protected object. Warn of each that it may destroy."""
    warnings = {}
    for verb, path, certain, refusal in _conflicts(plan):
        if certain:
            raise Protected(f"The update would {verb} '{path}', but {refusal}")
        what = f"The update will stop if it has to {verb} '{path}'."
        warnings[refusal] = Problem("protected", what, refusal, severity=Severity.WARNING)
    return list(warnings.values())


def _conflicts(plan: Plan) -> Iterator[tuple[str, str, bool, str]]:
    graph = plan.graph
    for row_id, is_restricted in plan.restrictions.items():
        if is_restricted:  # as the runner does when it receives the update
            graph.resources[row_id].protection |= int(Protection.BY_ENVIRONMENT)
    for change in plan.changes if protected_rows(graph) else ():
        row = graph.resources.get(change.resource_id)
        erases = change.verb is Verb.CHANGE
        if row and change.destroys and (found := protector(graph, row, erases=erases)):
            verb = "erase" if change.erases else change.verb
            yield verb, change.path, change.certain, how_to_lift(graph, found)
