"""One function for each command that has no module of its own.

Each function checks a request, and in one transaction puts it in the stack's inbox together
with whatever the caller must see at once. A worker carries it out. Bad templates raise
`TemplateError`; anything else that cannot be done raises `Refused`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from orchestrator.datatypes import events
from orchestrator.datatypes.change_sets import Intent, Terms
from orchestrator.datatypes.commands import (
    Cancel,
    ClearHook,
    Outcome,
    Signal,
)
from orchestrator.datatypes.groups import APPROVAL
from orchestrator.datatypes.status import Action, Kind, Progress, Role, State
from orchestrator.engine.apply import notices
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.software_configs import as_instance, site_of
from orchestrator.language.problems import Unacceptable
from orchestrator.language.sizes import measure
from orchestrator.language.values import reveal
from orchestrator.models import Resource, Stack
from orchestrator.models.stacks import bare_stack
from orchestrator.resources.registry import implementation, names_of
from orchestrator.resources.scaling import ScalingPolicy
from orchestrator.resources.webhooks import SignalReceiver, new_key, webhook

from .admission import accepting, editing, path_of, record
from .approval import check_rollback, once_approved, submitting
from .preconditions import Refused, being_applied, why_no_rollback, why_refused
from .protection import check_deletion

T = TypeVar("T")


def cancel_stack(runtime: Runtime, stack: Stack, *, by: str, rollback: bool = False) -> None:
    """Stop a create, an update, a snapshot, or a delete that a hook holds.

    The last two never roll back.
    """
    with accepting(runtime, stack, by) as admission:
        rollback = rollback and stack.action not in (Action.DELETE, Action.SNAPSHOT)
        if reason := why_refused(stack, Kind.CANCEL) or (
            why_no_rollback(stack) if rollback else ""
        ):
            raise Refused(reason)
        if rollback:
            check_rollback(admission)
        summary, rejects = "cancel and roll back" if rollback else "", ""
        waiting = Resource.objects.filter(root=stack, paused_at=APPROVAL, deleted_at=None)
        if rollback and (group_id := waiting.values_list("id", flat=True).first()):
            rejects = path_of(group_id)
            summary = f"reject the canary of {rejects}, and roll back"
        arguments = Cancel(Action(being_applied(stack)), rollback, rejects)
        admission.accept(Kind.CANCEL, summary, arguments=arguments)


def check_stack(runtime: Runtime, stack: Stack, *, by: str) -> None:
    with accepting(runtime, stack, by) as admission:
        admission.accept(Kind.CHECK)


def delete_stack(runtime: Runtime, stack: Stack, *, by: str) -> None:
    """Delete a root or nested stack. The root's next update recreates a nested one."""
    root, owner_id = stack.root if stack.parent_id else stack, stack.owner_id
    with submitting(runtime), accepting(runtime, root, by) as admission:
        if why_refused(root, Kind.DELETE):  # asking twice is no error
            return
        check_deletion(admission, owner_id)
        if owner_id:
            summary, terms = f"delete {path_of(owner_id)}", Terms(resource_id=owner_id)
            with once_approved(admission, Intent.DELETE, f"{summary} in {root.name}", terms):
                admission.accept(Kind.PRUNE, summary, resource_id=owner_id)
        else:
            with once_approved(admission, Intent.DELETE, f"delete {root.name}"):
                admission.close_change_sets()
                admission.accept(Kind.DELETE)


def abandon_stack(runtime: Runtime, stack: Stack, export: Callable[[Graph], T], *, by: str) -> T:
    """Export and delete the stack, but keep its cloud objects. If `export` fails, it stays."""
    with (
        submitting(runtime),
        editing(runtime, stack, Kind.DELETE) as (graph, journal),
        accepting(runtime, stack, by) as admission,
    ):
        check_deletion(admission)
        with once_approved(admission, Intent.ABANDON, f"abandon {stack.name}"):
            exported = export(graph)
            for row in graph.resources.values():
                row.external, row.hooks = not row.is_nested, {}
                journal.save(row)
            stack.backups.update(snapshot_id="")  # they stay in the cloud too
            admission.close_change_sets()
            admission.accept(Kind.DELETE, "abandon")
    return exported


def suspend_stack(runtime: Runtime, stack: Stack, *, by: str) -> None:
    _switch(runtime, stack, Kind.SUSPEND, by)


def resume_stack(runtime: Runtime, stack: Stack, *, by: str) -> None:
    _switch(runtime, stack, Kind.RESUME, by)


def _switch(runtime: Runtime, stack: Stack, kind: Kind, by: str) -> None:
    with submitting(runtime), accepting(runtime, stack, by) as admission:
        if refusal := why_refused(stack, kind):
            raise Refused(refusal)
        with once_approved(admission, Intent(kind), f"{kind} {stack.name}"):
            admission.accept(kind)


def signal_resource(
    runtime: Runtime, policy: Resource, *, by: str, is_firing: bool = True, alarm: str = ""
) -> None:
    """Signal a scaling policy. Every signal produces one event, even if it is refused here."""
    if policy.implementation not in names_of(ScalingPolicy):
        raise Refused(f"'{policy.name}' does not take signals.")
    with accepting(runtime, bare_stack.one(policy.root_id), by) as admission:
        summary = f"signal {path_of(policy.id)}" + (f", from the alarm {alarm}" if alarm else "")
        details = {"resource_id": policy.id, "arguments": Signal(alarm)}
        decline = partial(admission.record, Kind.SIGNAL, summary, Outcome.DECLINED, **details)
        if not is_firing:
            declined = decline(cause=(cause := "the alarm is not firing"))
            admission.remark(
                declined, policy, Action.SIGNAL, State.COMPLETE, events.Declined(cause)
            )
            return
        if not (refusal := why_refused(admission.stack, Kind.SIGNAL)):
            admission.accept(Kind.SIGNAL, summary, **details)
            return
        declined = decline(cause=refusal[0].lower() + refusal[1:])
        action = admission.stack.action
        policy.refresh_from_db(fields=["action", "state"])
        admission.remark(
            declined, policy, policy.action, policy.state, events.SignalRefused(action)
        )
    raise Refused(f"Signal resource during {action} is not supported.")


def webhook_of(runtime: Runtime, policy: Resource) -> str:
    if not (policy.physical_id and policy.implementation in names_of(ScalingPolicy)):
        raise Refused(f"'{policy.name}' is no scaling policy, or has not been created.")
    return str(reveal(webhook(as_instance(policy, site_of(policy.root.project, runtime)))))


def rotate_webhook(runtime: Runtime, policy: Resource, *, by: str) -> str:
    """Return a new webhook URL, which replaces the old one once a worker runs the command."""
    policy.attributes |= (key := new_key(runtime.random))
    address = webhook_of(runtime, policy)
    with accepting(runtime, policy.root, by) as admission:
        summary = f"rotate the webhook of {path_of(policy.id)}"
        admission.accept(Kind.ROTATE, summary, resource_id=policy.id, payload=key)
    return address


def report_to_resource(
    runtime: Runtime, resource: Resource, report: dict[str, Any], *, by: str
) -> None:
    """Deliver a guest's report to a wait condition handle or a software deployment."""
    if not isinstance(kind := implementation(resource.implementation), SignalReceiver):
        raise Refused(f"'{resource.name}' does not take reports.")
    try:
        measure(report, runtime.limits)
        kind.check_report(report)
    except Unacceptable as fault:
        raise Refused(str(fault)) from None
    with accepting(runtime, resource.root, by) as admission:
        summary = f"report to {path_of(resource.id)}"
        admission.accept(Kind.REPORT, summary, resource_id=resource.id, payload=report)


def clear_hook(runtime: Runtime, resource: Resource, hook: str, *, by: str) -> None:
    with accepting(runtime, resource.root, by) as admission:
        resource.refresh_from_db(fields=["paused_at"])
        if hook == APPROVAL != resource.paused_at:
            raise Refused(f"No canary of '{resource.name}' waits for approval.")
        if not hook or resource.paused_at != hook:
            raise Refused(f'The "{hook}" hook is not defined on {resource.name}, or is cleared.')
        summary = f"clear the {hook} hook of {path_of(resource.id)}"
        admission.accept(Kind.UNHOOK, summary, resource_id=resource.id, arguments=ClearHook(hook))


def mark_resource(
    runtime: Runtime, resource: Resource, *, by: str, unhealthy: bool = True, reason: str = ""
) -> None:
    """Mark a resource unhealthy, so that the next update replaces it, or clear the mark.

    The mark is stored before this returns.
    """
    with editing(runtime, resource.root, Kind.MARK) as (graph, journal):
        row = graph.resources.get(resource.id)
        if row and unhealthy and row.has_failed and not row.exists:
            return  # the next update replaces it anyway
        if not (row and row.exists and row.role == Role.CURRENT):
            raise Refused(f"'{resource.name}' is not in use, so there is nothing to mark.")
        reason = reason or f"Marked {'un' * unhealthy}healthy by {by}"
        summary = f"mark {graph.path(row)} {'un' * unhealthy}healthy"
        done = {"progress": Progress.DONE, "outcome": Outcome.COMPLETE}
        command = record(runtime, resource.root, Kind.MARK, by, summary, resource_id=row.id, **done)
        journal = journal.for_command(command.id)
        notices.mark(graph, journal, row, unhealthy=unhealthy, reason=reason)
