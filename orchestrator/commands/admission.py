"""The transaction that accepts a command: it stores the command and the stack's new status."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from orchestrator.datatypes import events
from orchestrator.datatypes.change_sets import OPEN, Approval, Review, Terms
from orchestrator.datatypes.commands import Cancel, Outcome
from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.datatypes.status import Kind, Progress, State
from orchestrator.engine.conditions import update_conditions
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.commands import action_of
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.journal import Journal
from orchestrator.engine.state.loading import load_graph
from orchestrator.engine.state.store import Store
from orchestrator.language.bundle import Source
from orchestrator.models import (
    ChangeSet,
    Command,
    Control,
    DriftMonitor,
    Event,
    Resource,
    Revision,
    Stack,
    Tag,
)
from orchestrator.models.stacks import latest_revision
from orchestrator.models.statements import Prepared, update_row
from orchestrator.ops import audit_log, tracing

from .preconditions import Busy, Refused, why_refused
from .project_limits import count_command

DEFAULT_TIMEOUT_MINUTES = 60
_STATUS = ("command", "action", "state", "reason", "failure", "started_at", "finished_at")


def record(
    runtime: Runtime, stack: Stack, kind: Kind, author: str, summary: str = "", **details: Any
) -> Command:
    """Store a command. `summary` must hold no secret, since all project users can read it."""
    revision, trace = stack.latest_revision(), tracing.current()
    count_command(stack, kind, runtime.now())
    command = Command.objects.create(
        root=stack,
        kind=kind,
        revision=revision.number,
        timeout_minutes=revision.timeout_minutes,
        author=author,
        credential=trace.credential,
        via=trace.via,
        request_id=trace.request_id,
        summary=summary,
        accepted_at=runtime.now(),
        **details,
    )
    audit_log.note_acceptance(command)
    if command.progress == Progress.DONE:
        audit_log.note_ends([command.id], command.accepted_at)
    return command


def path_of(resource_id: str) -> str:
    names: list[str] = []
    rows = Resource.objects.values_list("name", "stack__owner_id")
    while resource_id:
        name, resource_id = rows.get(id=resource_id)
        names.insert(0, name)
    return PATH_SEPARATOR.join(names)


class Admission:
    """Accepts one command for a root stack whose row is locked."""

    def __init__(
        self, runtime: Runtime, stack: Stack, control: Control, author: str, approval: Approval
    ) -> None:
        """`approval` is the stricter of the stack's level and its project's."""
        self.stack, self._control, self.author = stack, control, author
        self.runtime, self.approval = runtime, approval

    def revise(self, source: Source, terms: Terms, rollback: bool) -> int:
        """Store a new revision and return its number."""
        last = latest_revision.first(self.stack.id)
        last = last or Revision(number=0, timeout_minutes=DEFAULT_TIMEOUT_MINUTES)
        revision = Revision(
            root=self.stack,
            number=last.number + 1,
            created_at=(now := self.runtime.now()),
            retained_from=now,
            author=self.author,
            timeout_minutes=terms.timeout_minutes or last.timeout_minutes,
            commit=terms.commit,
            rollback=rollback,
        )
        revision.store(source)
        if revision.number > 1:
            self.close_change_sets()
        return revision.number

    def close_change_sets(self) -> None:
        """Make the stack's open change sets stale, since what they were planned on is ending."""
        if ids := _open_change_sets(self.stack.id):
            ChangeSet.objects.filter(id__in=ids).close(Review.STALE)

    def tag(self, names: Sequence[str]) -> None:
        if (wanted := list(dict.fromkeys(names))) != _tags(self.stack.id):
            self.stack.tags.all().delete()
            Tag.objects.bulk_create(Tag(stack=self.stack, name=name) for name in wanted)

    def accept(self, kind: Kind, summary: str = "", **details: Any) -> Command:
        """Store a command and wake a worker after the commit, or raise `Refused`."""
        if reason := why_refused(self.stack, kind):
            raise Refused(reason)
        stack, now = self.stack, self.runtime.now()
        command = record(self.runtime, stack, kind, self.author, summary, **details)
        arguments = command.arguments
        if isinstance(arguments, Cancel):  # the action continues while it has work in flight
            stack.action = arguments.interrupts
            stack.command, stack.reason = command.id, f"Stack {stack.action} is being cancelled"
        elif kind.is_for_whole_stack:
            stack.action = action_of(kind, arguments)
            stack.command, stack.state = command.id, State.IN_PROGRESS
            stack.reason, stack.failure = f"Stack {stack.action} started", None
            stack.started_at, stack.finished_at = now, None
        if kind.is_for_whole_stack:
            update_row(Stack, {it: getattr(stack, it) for it in _STATUS}, id=stack.id)
            self._publish(stack.event(now, stack.state, stack.reason))
            if stack.health.get("drifted"):  # the command may fix the drift, so scan afterwards
                DriftMonitor.objects.filter(root=stack).update(due_at=now)
        elif kind is Kind.PRUNE:  # plans must allow for it, so those made earlier are out of date
            self._publish()
        self._control.due_at = now
        transaction.on_commit(partial(self.runtime.wake, stack.id, None), robust=True)
        return command

    def configure(self, summary: str, **columns: Any) -> Command:
        """Change the stack's own settings, and record that."""
        if self.stack.deleted_at:
            raise Refused("The stack has been deleted.")
        update_row(Stack, columns, id=self.stack.id)
        self._publish()
        return self.record(Kind.CONFIGURE, summary, Outcome.COMPLETE)

    def record(self, kind: Kind, summary: str, outcome: Outcome, **details: Any) -> Command:
        """Store a command that has ended as soon as it is accepted."""
        details |= {"progress": Progress.DONE, "outcome": outcome}
        return record(self.runtime, self.stack, kind, self.author, summary, **details)

    @property
    def sequence(self) -> int:
        return self._control.sequence

    def remark(
        self,
        command: Command,
        resource: Resource,
        action: str,
        state: str,
        detail: events.AnyDetail,
    ) -> None:
        """Add an event for a resource without changing the resource."""
        event = Event(
            root=self.stack,
            time=self.runtime.now(),
            stack_id=resource.stack_id,
            resource_id=resource.id,
            name=resource.name,
            path=path_of(resource.id),
            physical_id=resource.physical_id,
            action=action,
            state=state,
            reason=str(detail),
            detail=detail,
            command=command.id,
        )
        self._publish(event)

    def set_monitor(self, **columns: Any) -> None:
        """Update the drift monitor, and schedule a scan for when the stack is idle."""
        if self.stack.deleted_at:
            raise Refused("The stack has been deleted.")
        monitor = DriftMonitor.objects.filter(root=self.stack)
        if not monitor.update(due_at=self.runtime.now(), **columns):
            raise Refused("The stack has nothing in a cloud that Hearth could watch.")
        self._publish()

    def _publish(self, *events: Event) -> None:
        notify = partial(self.runtime.notify, self.stack.id, self.stack.project_id)
        self._control.publish(events, notify)


@Prepared
def _open_change_sets(root_id: str) -> QuerySet[ChangeSet, str]:
    return ChangeSet.objects.filter(root_id=root_id, state__in=OPEN).values_list("id", flat=True)


@Prepared
def _tags(stack_id: str) -> QuerySet[Tag, str]:
    return Tag.objects.filter(stack_id=stack_id).values_list("name", flat=True)


@Prepared
def _admission_columns(stack_id: str) -> QuerySet[Any]:
    """The columns to read again under the lock, because they affect which commands are allowed."""
    stack: QuerySet[Any] = Stack.objects.filter(id=stack_id)
    columns = ("deleted_at", "revision", "good_revision", "health", "is_protected", "approval")
    return stack.values(*_STATUS, *columns, project_approval=F("project__approval"))


@contextmanager
def accepting(runtime: Runtime, stack: Stack, author: str) -> Iterator[Admission]:
    """Lock a root stack in a transaction, and yield an `Admission` for it."""
    if stack.parent_id:
        raise Refused(f"'{stack.name}' is a nested stack. Act on the stack that holds it.")
    with Control.locked(stack.id) as control:
        columns = _admission_columns.one(stack.id)
        approval = Approval(max(columns["approval"], columns.pop("project_approval")))
        for name, value in columns.items():
            setattr(stack, name, value)
        yield Admission(runtime, stack, control, author, approval)


@contextmanager
def editing(runtime: Runtime, root: Stack, kind: Kind) -> Iterator[tuple[Graph, Journal]]:
    """Borrow an idle stack's lease to change its rows directly. Raises `Busy` if it is not idle."""
    with Store.borrow(root.root_id, runtime) as store:
        if store is None:
            raise Busy("The stack is busy. Try again once the running work has ended.")
        if refusal := why_refused(store.root, kind):
            raise Refused(refusal)
        graph = load_graph(store.root, runtime)
        yield graph, (journal := Journal(graph, runtime))
        update_conditions(graph, journal, runtime.now())
        store.commit(journal.take())
