"""The only way in for a change to a stack.

Each function checks a request, and in one transaction puts it in the stack's inbox together
with whatever the caller must see at once. A worker carries it out. Bad templates raise
`TemplateError`; anything else that cannot be done raises `Refused`.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db import IntegrityError, transaction

from . import tasks
from .engine import notices, planner
from .engine.graph import PATH_SEPARATOR, Graph
from .engine.journal import Journal
from .engine.plans import Plan
from .engine.records import StackRecord
from .engine.store import Store, load_graph
from .language.bundle import Bundle, Source
from .language.problems import Unacceptable
from .language.sizes import measure
from .models import Command, Control, Event, Project, Resource, Revision, Stack
from .models.locking import writing
from .obstacles import being_applied, obstacle, rollback_obstacle
from .previews import preview
from .resources.registry import implementation
from .resources.scaling import ScalingPolicy
from .resources.webhooks import Listener
from .status import Action, Kind, Progress, Role, State

DEFAULT_TIMEOUT_MINUTES = 60
STACK_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,254}")


class Refused(Exception):
    """Nothing was changed. The message says why."""


class PlanChanged(Refused):
    pass


@dataclass(frozen=True)
class Approval:
    """What a person agreed to: a plan's `destroys`, and the revision that was the latest then."""

    may_destroy: Collection[str]
    revision: int


def check_name(project: Project, name: str) -> None:
    if not STACK_NAME.fullmatch(name):
        raise Refused("Start with a letter, and use up to 255 letters, digits, '_', '.' or '-'.")
    if project.stacks.filter(name=name, parent=None, deleted_at=None).exists():
        raise Refused(f"This project already has a stack named '{name}'. Choose another name.")


def preview_create(project: Project, name: str, source: Source) -> Plan:
    return _plan_creation(project, name, tasks.runtime().new_id(), source)


def preview_update(
    stack: Stack, source: Source, *, keep_sizes: bool = False, rollback: bool = False
) -> Plan:
    graph = load_graph(stack, tasks.runtime())
    return preview(stack.project, graph, source, keep_sizes=keep_sizes, rollback=rollback)


def create_stack(
    project: Project,
    name: str,
    source: Source,
    *,
    by: str,
    timeout_minutes: int = DEFAULT_TIMEOUT_MINUTES,
    rollback: bool = False,
) -> Stack:
    runtime = tasks.runtime()
    stack_id = runtime.new_id()
    source = _plan_creation(project, name, stack_id, source).source
    try:
        with writing():
            stack = Stack.objects.create(
                id=stack_id, root_id=stack_id, project=project, name=name, created_at=runtime.now()
            )
            Control.objects.create(root=stack)
            with _accepting(stack, by) as desk:
                desk.revise(source, timeout_minutes, rollback)
                desk.accept(Kind.CREATE, arguments={"rollback": rollback})
    except IntegrityError:  # someone took the name since it was checked
        check_name(project, name)
        raise
    return stack


def update_stack(
    stack: Stack,
    source: Source,
    *,
    by: str,
    keep_sizes: bool = False,
    timeout_minutes: int | None = None,
    rollback: bool = False,
    approval: Approval | None = None,
) -> None:
    """With an approval, `source` must be that of the approved plan."""
    if approval is None:
        source = preview_update(stack, source, keep_sizes=keep_sizes).source
    with _accepting(stack, by) as desk:
        if approval:  # planned under the lock, so that no signal slips between
            if approval.revision != stack.latest_revision().number:
                raise PlanChanged("The stack has been updated since that plan was made.")
            runtime = tasks.runtime()
            graph, bundle = load_graph(stack, runtime), Bundle(source, runtime.limits)
            fresh = planner.plan(graph, bundle, keep_sizes=keep_sizes, rollback=rollback)
            if not fresh.destroys.issubset(approval.may_destroy):
                raise PlanChanged("The stack has changed, and the update would now destroy more.")
        desk.revise(source, timeout_minutes, rollback)
        rollback &= stack.good_revision > 0  # with none, a rollback would delete everything
        desk.accept(Kind.UPDATE, arguments={"keep_sizes": keep_sizes, "rollback": rollback})


def cancel_stack(stack: Stack, *, by: str, rollback: bool = False) -> None:
    with _accepting(stack, by) as desk:
        if reason := obstacle(stack, Kind.CANCEL) or (rollback_obstacle(stack) if rollback else ""):
            raise Refused(reason)
        arguments = {"interrupts": being_applied(stack), "rollback": rollback}
        desk.accept(Kind.CANCEL, arguments=arguments)


def check_stack(stack: Stack, *, by: str) -> None:
    with _accepting(stack, by) as desk:
        desk.accept(Kind.CHECK)


def delete_stack(stack: Stack, *, by: str) -> None:
    with _accepting(stack, by) as desk:
        if not obstacle(stack, Kind.DELETE):  # asking twice is no error
            desk.accept(Kind.DELETE)


def suspend_stack(stack: Stack, *, by: str) -> None:
    with _accepting(stack, by) as desk:
        desk.accept(Kind.SUSPEND)


def resume_stack(stack: Stack, *, by: str) -> None:
    with _accepting(stack, by) as desk:
        desk.accept(Kind.RESUME)


def resize_group(group: Resource, size: int, *, by: str) -> None:
    with _accepting(group.root, by) as desk:
        group.refresh_from_db(fields=["sizing", "deleted_at"])
        if group.deleted_at or not group.sizing:
            raise Refused(f"'{group.name}' is not a group.")
        if not (low := group.sizing["min"]) <= size <= (high := group.sizing["max"]):
            raise Refused(f"Give a size from {low} to {high}, or update the group's bounds.")
        desk.accept(Kind.RESIZE, resource_id=group.id, arguments={"size": size})


def signal_resource(policy: Resource, *, by: str) -> None:
    """Every signal ends in one event, also one that is refused here."""
    if not isinstance(implementation(policy.implementation), ScalingPolicy):
        raise Refused(f"'{policy.name}' does not take signals.")
    with _accepting(policy.root, by) as desk:
        action = desk.stack.action
        if not obstacle(desk.stack, Kind.SIGNAL):
            desk.accept(Kind.SIGNAL, resource_id=policy.id)
            return
        desk.publish(_signal_event(policy, f"Cannot signal resource during {action}"))
    raise Refused(f"Signal resource during {action} is not supported.")


def report_to_resource(resource: Resource, report: dict[str, Any], *, by: str) -> None:
    """A guest's word to a wait condition's handle or a deployment."""
    if not isinstance(kind := implementation(resource.implementation), Listener):
        raise Refused(f"'{resource.name}' does not take reports.")
    try:
        measure(report, tasks.runtime().limits)
        kind.check_report(report)
    except Unacceptable as fault:
        raise Refused(str(fault)) from None
    with _accepting(resource.root, by) as desk:
        desk.accept(Kind.REPORT, resource_id=resource.id, payload=report)


def clear_hook(resource: Resource, hook: str, *, by: str) -> None:
    with _accepting(resource.root, by) as desk:
        resource.refresh_from_db(fields=["paused_at"])
        if not hook or resource.paused_at != hook:
            raise Refused(f'The "{hook}" hook is not defined on {resource.name}, or is cleared.')
        desk.accept(Kind.UNHOOK, resource_id=resource.id, arguments={"hook": hook})


def mark_resource(resource: Resource, *, by: str, unhealthy: bool = True, reason: str = "") -> None:
    """The next update replaces an unhealthy resource. The mark is there once this returns."""
    runtime = tasks.runtime()
    with Store.borrow(resource.root_id, runtime) as store:
        if store is None:
            raise Refused("The stack is busy. Mark the resource once the running work has ended.")
        if refusal := obstacle(store.root, Kind.MARK):
            raise Refused(refusal)
        graph = load_graph(store.root, runtime)
        row = graph.resources.get(resource.id)
        if not (row and row.is_standing and row.role == Role.CURRENT):
            raise Refused(f"'{resource.name}' is not in use, so there is nothing to mark.")
        reason = reason or f"Marked {'un' * unhealthy}healthy by {by}"
        notices.mark(
            graph, journal := Journal(graph, runtime), row, unhealthy=unhealthy, reason=reason
        )
        store.commit(journal.take())
        _record(store.root, Kind.MARK, by, resource_id=row.id, progress=Progress.DONE)


def _record(stack: Stack, kind: Kind, author: str, **details: Any) -> Command:
    revision = stack.latest_revision()
    return Command.objects.create(
        root=stack,
        kind=kind,
        revision=revision.number,
        timeout_minutes=revision.timeout_minutes,
        author=author,
        accepted_at=tasks.runtime().now(),
        **details,
    )


class _Desk:
    """Accepts one command for a root stack whose row is locked."""

    def __init__(self, stack: Stack, control: Control, author: str) -> None:
        self.stack, self._control, self._author = stack, control, author
        self._runtime = tasks.runtime()

    def revise(self, source: Source, timeout_minutes: int | None, rollback: bool) -> None:
        last = self.stack.revisions.defer("content").order_by("number").last()
        last = last or Revision(number=0, timeout_minutes=DEFAULT_TIMEOUT_MINUTES)
        revision = Revision(
            root=self.stack,
            number=last.number + 1,
            created_at=self._runtime.now(),
            author=self._author,
            timeout_minutes=timeout_minutes or last.timeout_minutes,
            rollback=rollback,
        )
        revision.source = source
        revision.save()

    def accept(self, kind: Kind, **details: Any) -> None:
        if reason := obstacle(self.stack, kind):
            raise Refused(reason)
        stack, now = self.stack, self._runtime.now()
        command = _record(stack, kind, self._author, **details)
        if kind is Kind.CANCEL:  # the action goes on until its work in flight has ended
            stack.action = command.arguments["interrupts"]
            stack.command, stack.reason = command.id, f"Stack {stack.action} is being cancelled"
        elif kind.is_for_whole_stack:
            stack.command, stack.action, stack.state = command.id, kind.name, State.IN_PROGRESS
            stack.reason = f"Stack {kind.name} started"
            stack.started_at, stack.finished_at = now, None
        if kind.is_for_whole_stack:
            stack.save()
            self.publish(stack.event(now, stack.state, stack.reason))
        self._control.due_at = now
        transaction.on_commit(partial(self._runtime.wake, stack.id, None), robust=True)

    def publish(self, event: Event) -> None:
        ring = partial(self._runtime.ring, self.stack.id, self.stack.project_id)
        self._control.publish([event], ring)


@contextmanager
def _accepting(stack: Stack, author: str) -> Iterator[_Desk]:
    if stack.parent_id:
        raise Refused(f"'{stack.name}' is a nested stack. Act on the stack that holds it.")
    with Control.locked(stack.id) as control:
        stack.refresh_from_db()
        yield _Desk(stack, control, author)


def _plan_creation(project: Project, name: str, stack_id: str, source: Source) -> Plan:
    runtime = tasks.runtime()
    check_name(project, name)
    graph = Graph([StackRecord(stack_id, name, runtime.now())], [], project.id, runtime.public_url)
    return preview(project, graph, source)


def _signal_event(policy: Resource, reason: str) -> Event:
    names, stack = [policy.name], policy.stack
    while stack.parent:
        names.insert(0, Resource.objects.values_list("name", flat=True).get(id=stack.owner_id))
        stack = stack.parent
    return Event(
        root_id=policy.root_id,
        time=tasks.runtime().now(),
        stack_id=policy.stack_id,
        resource_id=policy.id,
        name=policy.name,
        path=PATH_SEPARATOR.join(names),
        physical_id=policy.physical_id,
        action=Action.SIGNAL,
        state=State.COMPLETE,
        reason=reason,
    )
