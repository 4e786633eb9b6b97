"""The life of a stored change set: it is proposed, perhaps approved or rejected, and applied."""

from collections.abc import Callable
from functools import partial

from orchestrator.datatypes.change_sets import Intent, Review, Terms
from orchestrator.engine.plan import planner
from orchestrator.engine.plan.plans import Change, Plan
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.loading import load_graph
from orchestrator.language.bundle import Bundle
from orchestrator.models import ChangeSet, Project, Resource, Stack
from orchestrator.models.locking import writing

from . import approval, creation, protection, service, snapshots, updates
from .preconditions import PlanChanged, Refused

_CLOSED = {
    Review.APPLIED: "That plan has been applied already.",
    Review.REJECTED: "That plan was rejected. Make a new one.",
    Review.STALE: "That plan is stale: its stack has changed, or it has expired. Make a new one.",
}
LONGEST_COMMENT = 2000


def propose(
    runtime: Runtime,
    target: Project | Stack,
    plan: Plan,
    *,
    by: str,
    terms: Terms = approval.NO_TERMS,
    submits: bool = False,
) -> ChangeSet:
    """Store a plan, so that exactly that plan can be applied later.

    `target` is the stack to update, or the project of one to create. With `submits`, a plan that
    needs approval is put up for it now, and otherwise only when someone tries to apply it.
    If the same author has submitted the same plan already, that one is returned instead.
    """
    if isinstance(target, Stack):
        change_set = updates.change_set_of(runtime, target, plan, by, terms)
    else:
        change_set = creation.change_set_of(runtime, target, plan, by, terms)
    with writing():
        is_held = submits and needs_approval(change_set)
        for earlier in approval.submitted_before(runtime, change_set) if is_held else ():
            if updates.covers(plan, earlier):
                return earlier
        approval.store(runtime, change_set, Review.PENDING if is_held else Review.PROPOSED)
    return change_set


def needs_approval(change_set: ChangeSet) -> bool:
    level = approval.level_for(change_set.project_id, change_set.root_id)
    return change_set.state != Review.APPROVED and approval.is_required(level, change_set)


def current_plan(runtime: Runtime, change_set: ChangeSet) -> Plan | None:
    """Return what an open change set would do now, or raise `Refused` if it cannot be applied.

    None if it changes no resource. This asks no cloud.
    """
    if reason := _CLOSED.get(change_set.state_at(runtime.now())):
        raise PlanChanged(reason)
    if change_set.intent == Intent.UPDATE:
        return updates.plan_within(runtime, change_set)
    if change_set.intent == Intent.CREATE:
        project, name = change_set.project, change_set.name
        creation.check_name(project, name)
        graph = creation.empty_graph(runtime, project, name, change_set.terms.stack_id)
        return planner.plan(graph, Bundle(change_set.source, runtime.limits), change_set.options)
    return _plan_deletion(runtime, change_set) if change_set.intent == Intent.DELETE else None


def _plan_deletion(runtime: Runtime, change_set: ChangeSet) -> Plan:
    root = _root_of(change_set)
    graph, owner_id = load_graph(root, runtime), change_set.terms.resource_id
    if owner_id and owner_id not in graph.resources:
        raise PlanChanged("That nested stack is gone already.")
    rows = graph.with_contents(graph.resources[owner_id]) if owner_id else graph.below(graph.root)
    made = (it for it in rows if not it.is_unstarted)
    changes = [Change.deletion(graph.path(it), it, "", certain=True) for it in made]
    return Plan(root.latest_revision().source, graph, changes)


def approve(runtime: Runtime, change_set: ChangeSet, *, by: str, comment: str = "") -> None:
    if by == change_set.author:
        raise Refused("You made this plan, so someone else must approve it.")
    current_plan(runtime, change_set)
    _review(runtime, change_set, Review.APPROVED, by, comment)


def reject(runtime: Runtime, change_set: ChangeSet, *, by: str, comment: str = "") -> None:
    """Close a change set for good. Its author may do so too, and so may an approver later on."""
    _review(runtime, change_set, Review.REJECTED, by, comment)


def _review(
    runtime: Runtime, change_set: ChangeSet, verdict: Review, by: str, comment: str
) -> None:
    if len(comment) > LONGEST_COMMENT or "\0" in comment:
        raise Refused(f"A comment may have up to {LONGEST_COMMENT:,} characters, and no NUL.")
    with writing():
        stored = ChangeSet.objects.select_for_update().filter(id=change_set.id)
        change_set.state = stored.values_list("state", flat=True).get()
        if reason := _CLOSED.get(change_set.state_at(runtime.now())):
            raise PlanChanged(reason)
        if change_set.state == verdict:
            raise Refused("That plan is approved already.")
        stored.update(state=verdict, reviewer=by, reviewed_at=runtime.now(), comment=comment)
        if verdict is Review.REJECTED:
            stored.close(verdict)
        verb = "Withdraw" if by == change_set.author else "Reject"
        approval.announce(runtime, change_set, "Approve" if verdict is Review.APPROVED else verb)
    change_set.refresh_from_db()


def apply_change_set(runtime: Runtime, change_set: ChangeSet, *, by: str) -> Stack:
    """Accept what a change set asks for, and return its stack.

    Raises `NeedsApproval`, or `PlanChanged` if it is closed or would now do more than it listed.
    """
    if reason := _CLOSED.get(change_set.state_at(runtime.now())):
        raise PlanChanged(reason)
    if change_set.intent == Intent.CREATE:
        plan = current_plan(runtime, change_set)
        assert plan is not None
        return creation.accept_creation(runtime, change_set.project, change_set, plan, by)
    if change_set.terms.is_empty:
        current_plan(runtime, change_set)
        ChangeSet.objects.filter(id=change_set.id).close(Review.APPLIED)
    elif change_set.intent == Intent.UPDATE:
        updates.accept_update(runtime, change_set, by=by)
    else:
        _request_of(runtime, change_set)(by=by)  # repeating a request finds its approval
        ChangeSet.objects.filter(id=change_set.id).close(Review.APPLIED)  # even if it needed none
    return _root_of(change_set)


def _request_of(runtime: Runtime, change_set: ChangeSet) -> Callable[..., None]:
    root, terms = _root_of(change_set), change_set.terms
    resource = Resource.objects.filter(id=terms.resource_id, deleted_at=None).first()
    if terms.resource_id and resource is None:
        raise PlanChanged("The resource that the plan names is gone.")
    match change_set.intent:
        case Intent.DELETE:
            stack = Stack.objects.get(id=resource.physical_id) if resource else root
            return partial(service.delete_stack, runtime, stack)
        case Intent.SUSPEND:
            return partial(service.suspend_stack, runtime, root)
        case Intent.RESUME:
            return partial(service.resume_stack, runtime, root)
        case Intent.UNPROTECT if resource:
            return partial(protection.protect_resource, runtime, resource, False)
        case Intent.UNPROTECT:
            return partial(protection.protect_stack, runtime, root, False)
        case Intent.DELETE_SNAPSHOT:
            if (snapshot := root.snapshots.filter(id=terms.snapshot).first()) is None:
                raise PlanChanged("That snapshot is gone already.")
            return partial(snapshots.delete_snapshot, runtime, snapshot)
        case Intent.RELAX_APPROVAL:
            return partial(approval.require_in_stack, runtime, root, terms.approval)
    raise Refused("Run the abandon again, since its answer is the export that you need.")


def _root_of(change_set: ChangeSet) -> Stack:
    assert change_set.root is not None, "only a create has no stack"
    return change_set.root
