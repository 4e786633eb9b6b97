"""Holds back the changes that need a second person, and records that person's verdict.

A command asks `permit` in the transaction that would accept it. If an approval is missing, the
transaction is undone and the request is stored as a pending change set. Once that is approved, it
can be applied by its id, or by repeating the request.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac
from msgspec import structs, to_builtins

from orchestrator.datatypes.audit import ApprovalChanged, PlanReviewed
from orchestrator.datatypes.change_sets import Approval, Intent, Review, StoredPlan, Terms, Verb
from orchestrator.datatypes.commands import Apply
from orchestrator.engine.plan.coverage import Coverage
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.loading import load_graph
from orchestrator.language.values import reveal
from orchestrator.models import ChangeSet, Command, Project, Stack
from orchestrator.models.locking import writing
from orchestrator.notifications.outbox import report_pending_plan
from orchestrator.ops import audit_log

from .admission import Admission, accepting
from .preconditions import PlanChanged, Refused

UNAPPROVED_KEPT = 100
"""How many open change sets one person may have in a project. Beyond it the oldest goes stale."""
NO_TERMS = Terms()


class NeedsApproval(Refused):
    def __init__(self, runtime: Runtime, change_set: ChangeSet) -> None:
        self.change_set, self.link = change_set, runtime.public_url + change_set.get_absolute_url()
        what = f"A second person must approve the plan to {change_set.summary}."
        super().__init__(f"{what} Nothing was changed. Once they have, try again: {self.link}")


def is_required(level: int, change_set: ChangeSet) -> bool:
    if change_set.terms.is_empty:
        return False
    return level == Approval.ALL or (level == Approval.DESTRUCTIVE and change_set.destroys)


def level_for(project_id: str, root_id: str | None) -> Approval:
    """Read the level that applies now: the stricter of the project's and the stack's."""
    own = Stack.objects.filter(id=root_id or "").values_list("approval", flat=True)
    shared = Project.objects.filter(id=project_id).values_list("approval", flat=True)
    return Approval(max([*own, *shared]))


def permit(
    runtime: Runtime,
    level: Approval,
    request: ChangeSet,
    covers: Callable[[ChangeSet], bool] = lambda earlier: True,
) -> ChangeSet | None:
    """Return the stored change set that lets a request go ahead, or None if it needs none.

    The request is a stored change set, or a new one that may equal one that is approved. Without
    the approval that it needs, this raises `NeedsApproval`, so it must run inside `submitting`.
    `covers` tells whether an equal request's plan still lists all that this one would do.
    """
    candidates = ChangeSet.objects.open(runtime.now()).select_for_update()
    if not request._state.adding:
        if (stored := candidates.filter(id=request.id).first()) is None:
            raise PlanChanged("That plan is stale or was rejected. Make a new one.")
        stored.destroys |= request.destroys
        if is_required(level, stored) and stored.state != Review.APPROVED:
            raise NeedsApproval(runtime, stored)
        return stored
    if not is_required(level, request):
        return None
    equal = {it.state: it for it in candidates.filter(digest=_digest(request)) if covers(it)}
    if Review.APPROVED not in equal:
        raise NeedsApproval(runtime, equal.get(Review.PENDING, request))
    return equal[Review.APPROVED]


def submitted_before(runtime: Runtime, request: ChangeSet) -> QuerySet[ChangeSet]:
    """Its author's equal requests that await approval or have it, the approved ones first."""
    equal = ChangeSet.objects.open(runtime.now()).filter(digest=_digest(request))
    return equal.filter(author=request.author).exclude(state=Review.PROPOSED).order_by("state")


@contextmanager
def submitting(runtime: Runtime) -> Iterator[None]:
    """Store the change set of a `NeedsApproval`. Open it outside the transaction that is undone."""
    try:
        yield
    except NeedsApproval as held:
        with writing():
            state = ChangeSet.objects.filter(id=held.change_set.id).values_list("state").first()
            if state in (None, (Review.PROPOSED,)):
                store(runtime, held.change_set, Review.PENDING)
        raise


@contextmanager
def once_approved(
    admission: Admission, intent: Intent, summary: str, terms: Terms = NO_TERMS
) -> Iterator[None]:
    """Run a block that changes a stack without a template, if it needs no approval or has one."""
    stack, runtime, approved = admission.stack, admission.runtime, None
    if admission.approval:
        request = ChangeSet(
            id=runtime.new_id(),
            project_id=stack.project_id,
            root=stack,
            name=stack.name,
            intent=intent,
            summary=summary,
            created_at=runtime.now(),
            author=admission.author,
            based_on=stack.latest_revision().number,
            sequence=admission.sequence,
            options=Apply(),
            terms=terms,
            plan=StoredPlan(),
            destroys=intent not in (Intent.SUSPEND, Intent.RESUME),
        )
        approved = permit(runtime, admission.approval, request)
    yield
    if approved:
        mark_applied(approved, stack.commands.defer("payload").latest("id"))


def check_rollback(admission: Admission) -> None:
    """Refuse a cancel's rollback if it would delete what no approved plan has listed.

    It goes back to the last good revision, so it also undoes any failed updates since that.
    """
    if not admission.approval:
        return
    stack = admission.stack
    graph, latest = load_graph(stack, admission.runtime), stack.latest_revision().number
    running = stack.change_sets.filter(intent=Intent.UPDATE, command__revision=latest).first()
    listed = Coverage(running.plan if running else StoredPlan(), graph)
    for row in graph.resources.values():
        is_earlier = stack.good_revision < row.provenance.get("made_in", 0) < latest
        if is_earlier and row.exists and not listed.step_for(row, Verb.DELETE):
            what = (
                f"A rollback would also delete '{graph.path(row)}', which an earlier update made."
            )
            raise Refused(f"{what} That needs approval, so cancel without rollback, then update.")


def mark_applied(change_set: ChangeSet, command: Command) -> None:
    change_set.state, change_set.command, change_set.root_id = (
        Review.APPLIED,
        command,
        command.root_id,
    )
    change_set.content = change_set.payload = None
    change_set.save()


def store(runtime: Runtime, change_set: ChangeSet, state: Review) -> None:
    """Save an open change set. Call it in a transaction."""
    change_set.state, change_set.digest = state, _digest(change_set)
    own = ChangeSet.objects.filter(project=change_set.project_id, author=change_set.author)
    unapproved = own.filter(state=state).order_by("-created_at").values_list("id", flat=True)
    own.filter(id__in=list(unapproved[UNAPPROVED_KEPT - 1 :])).close(Review.STALE)
    change_set.save()
    if state is Review.PENDING:
        announce(runtime, change_set, "Submit")
        report_pending_plan(change_set, runtime.now())


def announce(runtime: Runtime, change_set: ChangeSet, verb: str) -> None:
    """Record a step of the review in Activity, and tell the open pages."""
    about = change_set.root or change_set.project
    audit_log.record(PlanReviewed(verb, change_set.id, change_set.summary), about)
    notify = partial(runtime.notify, change_set.root_id or change_set.id, change_set.project_id)
    transaction.on_commit(notify, robust=True)


def require_in_stack(runtime: Runtime, stack: Stack, level: Approval, *, by: str) -> None:
    """Set which of a stack's changes need approval. Asking for less needs approval itself."""
    what = f"require approval for {level.label.lower()}"
    with submitting(runtime), accepting(runtime, stack, by) as admission:
        if level > stack.approval:
            admission.configure(what, approval=level)
        elif level < stack.approval:
            summary, terms = f"{what} of {stack.name}", Terms(approval=level)
            with once_approved(admission, Intent.RELAX_APPROVAL, summary, terms):
                admission.configure(what, approval=level)


def require_in_project(project: Project, level: Approval) -> None:
    """Set which changes to a project's stacks need approval. It is for the project's owners."""
    with writing():
        if Project.objects.filter(id=project.id).exclude(approval=level).update(approval=level):
            audit_log.record(ApprovalChanged(level), project)
    project.approval = level


def _digest(change_set: ChangeSet) -> str:
    """It is keyed, since a plain hash would let a hidden parameter be guessed."""
    # Each plan of a create draws its own id, and a merge gives the same files another commit.
    terms = structs.replace(change_set.terms, stack_id="", commit=None)
    where = (change_set.project_id, change_set.root_id, change_set.name, change_set.based_on)
    request: Any = to_builtins([*where, change_set.intent, change_set.options, terms])
    text = json.dumps([request, reveal(change_set.content), reveal(change_set.payload)])
    return salted_hmac("hearth.change-set", text, algorithm="sha256").hexdigest()
